# ortbind_onnxruntime_headers: ONNX Runtime's C API, to compile against. Nothing links its library.

set(ORTBIND_ONNXRUNTIME_INCLUDE_DIR "" CACHE PATH
    "Folder with onnxruntime_c_api.h, 1.24 or newer; if empty, the pinned headers are fetched")

set(ortbind_headers "${ORTBIND_ONNXRUNTIME_INCLUDE_DIR}")
if(NOT ortbind_headers)
  execute_process(
    COMMAND "${PROJECT_SOURCE_DIR}/dev" headers
    OUTPUT_VARIABLE ortbind_headers
    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT EXISTS "${ortbind_headers}/onnxruntime_c_api.h")
  message(FATAL_ERROR "There is no onnxruntime_c_api.h in '${ortbind_headers}'. "
                      "Set ORTBIND_ONNXRUNTIME_INCLUDE_DIR to the folder that has it.")
endif()

add_library(ortbind_onnxruntime_headers INTERFACE)
target_include_directories(ortbind_onnxruntime_headers SYSTEM INTERFACE "${ortbind_headers}")
