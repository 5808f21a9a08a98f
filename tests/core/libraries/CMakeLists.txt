# Libraries that the tests make ONNX Runtime, or the core, load.

add_library(ortbind_test_operators SHARED operators.cpp)
target_link_libraries(
  ortbind_test_operators PRIVATE ortbind_onnxruntime_headers ortbind_warnings Threads::Threads)

add_library(ortbind_test_old_onnxruntime MODULE old_onnxruntime.c)
target_link_libraries(
  ortbind_test_old_onnxruntime PRIVATE ortbind_onnxruntime_headers ortbind_warnings)
