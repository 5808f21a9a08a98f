# find_package(ortbind) defines ortbind::ortbind. ONNX Runtime is loaded at run time, not linked.
include("${CMAKE_CURRENT_LIST_DIR}/ortbindTargets.cmake")
