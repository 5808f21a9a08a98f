# A libFuzzer program for each parser of the project. It needs Clang: see `./dev test fuzz`.
cmake_minimum_required(VERSION 3.24)
project(ortbind_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
add_link_options(${sanitizers} -static-libstdc++)
include_directories("${root}/include" "${root}/src" "${root}/cli")
include_directories(SYSTEM "${ORTBIND_ONNXRUNTIME_INCLUDE_DIR}" "${ORTBIND_CLI_INCLUDE_DIR}")

add_library(common STATIC "${root}/src/runtime/error.cpp" "${root}/src/runtime/options.cpp")
link_libraries(common)

add_executable(options_fuzzer options_fuzzer.cpp)
add_executable(device_name_fuzzer device_name_fuzzer.cpp "${root}/src/device/device_name.cpp")
add_executable(reduction_fuzzer reduction_fuzzer.cpp "${root}/src/session/reduction_syntax.cpp")
add_executable(
  graph_scan_fuzzer graph_scan_fuzzer.cpp "${root}/src/session/graph_scan.cpp"
  "${root}/src/session/onnx_reader.cpp" "${root}/src/session/table_sizes.cpp"
  "${root}/src/session/axis_tracing.cpp" "${root}/src/session/protobuf_reader.cpp"
  "${root}/src/runtime/platform_posix.cpp")
target_link_libraries(graph_scan_fuzzer PRIVATE ${CMAKE_DL_LIBS})

file(GLOB npy_sources CONFIGURE_DEPENDS "${root}/cli/npy/*.cpp")
add_library(npy OBJECT ${npy_sources})
add_executable(npy_fuzzer "${root}/tests/cli/npy_fuzzer.cpp" $<TARGET_OBJECTS:npy>)
add_executable(npz_fuzzer npz_fuzzer.cpp "${root}/cli/npz/archive.cpp" "${root}/cli/npz/zip.cpp"
                          $<TARGET_OBJECTS:npy>)
add_executable(pb_fuzzer pb_fuzzer.cpp "${root}/cli/pb/tensor.cpp" "${root}/cli/pb/value.cpp")
add_executable(literal_fuzzer literal_fuzzer.cpp "${root}/cli/literal.cpp")
