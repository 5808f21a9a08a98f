add_library(ortbind_test_support OBJECT errors.cpp fixtures.cpp gate.cpp main.cpp target.cpp)
target_include_directories(
  ortbind_test_support
  PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/tests/core"
         "${PROJECT_SOURCE_DIR}/tests/cuda_sim/include")
target_link_libraries(
  ortbind_test_support
  PUBLIC ortbind ortbind_test_operators ortbind_onnxruntime_headers ortbind_warnings GTest::gmock
         Threads::Threads ${CMAKE_DL_LIBS})

# Optimising instrumented test bodies takes several times as long as compiling them.
target_compile_options(ortbind_test_support PUBLIC $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
target_precompile_headers(
  ortbind_test_support PRIVATE <gmock/gmock.h> <gtest/gtest.h> <future> <random> <thread>
  "${PROJECT_SOURCE_DIR}/include/ortbind/ortbind.hpp")
