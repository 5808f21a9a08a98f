# The ortbind command. Its three libraries are headers only, so nothing more is needed to run it.

macro(ortbind_find_cli_libraries)
  find_package(CLI11 2.4 CONFIG QUIET HINTS ${ARGN})
  find_package(nlohmann_json 3.11 CONFIG QUIET HINTS ${ARGN})
  # Boost's headers have no CMake package of their own.
  find_path(ORTBIND_BOOST_INCLUDE_DIR boost/beast/zlib/inflate_stream.hpp HINTS ${ARGN}
            PATH_SUFFIXES include DOC "Folder with Boost's headers, for the ortbind command")
endmacro()

ortbind_find_cli_libraries()
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND OR NOT ORTBIND_BOOST_INCLUDE_DIR)
  execute_process(
    COMMAND "${PROJECT_SOURCE_DIR}/dev" headers --cli
    OUTPUT_VARIABLE pinned
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  ortbind_find_cli_libraries("${pinned}")
endif()
if(NOT CLI11_FOUND OR NOT nlohmann_json_FOUND OR NOT ORTBIND_BOOST_INCLUDE_DIR)
  message(FATAL_ERROR "The ortbind command needs CLI11 2.4 and nlohmann_json 3.11, or newer, and "
                      "Boost's headers. Install them, or set ORTBIND_BUILD_CLI to OFF.")
endif()

add_executable(
  ortbind_cli
  bench/bench.cpp
  bench/callers.cpp
  bench/callers_report.cpp
  bench/decoder_inputs.cpp
  bench/figures.cpp
  bench/latency.cpp
  bench/report.cpp
  bench/runner.cpp
  bench/sample_inputs.cpp
  check/attention.cpp
  check/check.cpp
  check/copies.cpp
  check/cuda.cpp
  check/cuda_stream.cpp
  check/device.cpp
  check/expect.cpp
  check/guarantees.cpp
  check/measurements.cpp
  check/models.cpp
  check/onnx.cpp
  check/report.cpp
  check/state.cpp
  comparison.cpp
  console.cpp
  devices.cpp
  inputs.cpp
  inspect.cpp
  literal.cpp
  main.cpp
  model.cpp
  npy/header.cpp
  npy/reader.cpp
  npy/unicode.cpp
  npy/writer.cpp
  npz/archive.cpp
  npz/zip.cpp
  output_folder.cpp
  pb/tensor.cpp
  pb/value.cpp
  results.cpp
  run.cpp
  sources.cpp
  value_files.cpp)
set_target_properties(ortbind_cli PROPERTIES OUTPUT_NAME ortbind)
target_include_directories(ortbind_cli PRIVATE .)
target_include_directories(ortbind_cli SYSTEM PRIVATE "${ORTBIND_BOOST_INCLUDE_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(
  ortbind_cli PRIVATE ortbind::ortbind ortbind_warnings CLI11::CLI11 nlohmann_json::nlohmann_json
                      Threads::Threads ${CMAKE_DL_LIBS})

# Most compile time goes into shared headers. Debug builds, which the linter reads, stay apart.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  set_target_properties(ortbind_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                               UNITY_BUILD_RELOCATABLE ON)
  # The last two include Windows's headers, whose macros would reach the rest.
  set_source_files_properties(main.cpp check/cuda_stream.cpp npz/zip.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
# The work is the core's, so the command's own code need only be small and quick to build.
target_compile_options(ortbind_cli PRIVATE "$<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>")
