cmake_minimum_required(VERSION 3.24)
project(
  ortbind
  VERSION 1.1.0
  DESCRIPTION "Safe, zero-copy ONNX Runtime inference"
  LANGUAGES C CXX)

option(ORTBIND_BUILD_TESTS "Build the tests; needs GoogleTest" OFF)
option(ORTBIND_BUILD_CLI "Build the ortbind command" ${PROJECT_IS_TOP_LEVEL})
option(ORTBIND_BUILD_BENCH "Build the benchmarks; needs Google Benchmark" OFF)
option(ORTBIND_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ORTBIND_INSTALL_LIBRARY "In another project, install the library with its programs" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()

include(cmake/OnnxRuntimeHeaders.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Warnings.cmake)

# A source archive may leave out the optional folders.
function(ortbind_add_folder folder)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endfunction()

ortbind_add_folder(src)

if(ORTBIND_BUILD_CLI)
  ortbind_add_folder(cli)
endif()

if(ORTBIND_INSTALL)
  include(cmake/Install.cmake)
endif()

if(ORTBIND_INSTALL_LIBRARY AND NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
endif()

if(ORTBIND_BUILD_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
  ortbind_add_folder(tests/core)
endif()

if(ORTBIND_BUILD_BENCH)
  find_package(benchmark CONFIG REQUIRED)
  ortbind_add_folder(bench)
endif()
