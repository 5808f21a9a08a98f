# The CUDA simulator: stand-ins for the NVIDIA libraries that ONNX Runtime's CUDA provider links.
# It is a project of its own so that one uninstrumented build serves every sanitizer and language.
cmake_minimum_required(VERSION 3.24)
project(cuda_sim LANGUAGES C CXX)

set(CUDA_SIM_PROVIDER "" CACHE FILEPATH "The libonnxruntime_providers_cuda.so to serve")
set(CUDA_SIM_CUDA_INCLUDE_DIR "" CACHE PATH "Folder with NVIDIA's CUDA and cuBLAS headers")
set(CUDA_SIM_ONNXRUNTIME_INCLUDE_DIR "" CACHE PATH "Folder with ONNX Runtime's headers")
option(CUDA_SIM_BUILD_TESTS "Build the simulator's own tests; needs GoogleTest" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(../../cmake/Warnings.cmake)
include(Stubs.cmake)

include_directories(include src)
include_directories(SYSTEM "${CUDA_SIM_CUDA_INCLUDE_DIR}")
link_libraries(ortbind_warnings)

cuda_sim_add_libraries("${CUDA_SIM_PROVIDER}")
target_sources(
  cudart
  PRIVATE src/address_space.cpp
          src/call.cpp
          src/capture.cpp
          src/controls.cpp
          src/ledger.cpp
          src/scheduler.cpp
          src/settings.cpp
          src/cudart/allocations.cpp
          src/cudart/copies.cpp
          src/cudart/devices.cpp
          src/cudart/graphs.cpp
          src/cudart/kernels.cpp
          src/cudart/streams.cpp)
target_sources(cuda PRIVATE src/driver.cpp)
target_sources(cublas PRIVATE src/cublas.cpp)
target_sources(cublasLt PRIVATE src/cublas_lt.cpp)
target_sources(cudnn PRIVATE src/cudnn.cpp)

if(CUDA_SIM_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
  add_executable(
    cuda_sim_tests
    tests/controls_test.cpp
    tests/graph_test.cpp
    tests/memory_test.cpp
    tests/provider_test.cpp
    tests/stream_test.cpp)
  target_include_directories(cuda_sim_tests SYSTEM PRIVATE "${CUDA_SIM_ONNXRUNTIME_INCLUDE_DIR}")
  target_link_libraries(cuda_sim_tests PRIVATE cuda cudart cublas GTest::gmock_main
                                               ${CMAKE_DL_LIBS})
endif()
