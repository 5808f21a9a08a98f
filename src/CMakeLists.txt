# The core: one shared library that exports the C ABI and links nothing but the system.

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
endif()

add_library(ortbind SHARED ${sources})
add_library(ortbind::ortbind ALIAS ortbind)
set_target_properties(ortbind PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# As one translation unit, a run inlines across the layers and the build is several times shorter.
# Checked builds are split by layer, to rebuild quickly, and Debug builds not at all.
if(ORTBIND_SANITIZE)
  set_target_properties(ortbind PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME layer)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${layer}")
  endforeach()
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  # A relocatable unit names no folder of this checkout, so that ccache finds it from another.
  set_target_properties(ortbind PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                           UNITY_BUILD_RELOCATABLE ON)
  target_compile_options(ortbind PRIVATE "$<$<CONFIG:Release>:-O2;-ftree-vectorize>")
endif()

find_package(Threads REQUIRED)
target_include_directories(ortbind PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                           PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(ortbind PRIVATE ortbind_warnings ortbind_onnxruntime_headers Threads::Threads
                                      ${CMAKE_DL_LIBS})
target_compile_definitions(ortbind PRIVATE ORTBIND_VERSION="${PROJECT_VERSION}")

if(WIN32)
  target_compile_definitions(ortbind PRIVATE "ORTBIND_API=__declspec(dllexport)")
  # ortbind.dll and ortbind.lib with every compiler: the names that bindings and linkers look for.
  set_target_properties(ortbind PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX ".lib")
else()
  target_compile_definitions(ortbind PRIVATE "ORTBIND_API=__attribute__((visibility(\"default\")))")
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # The core has threads and exit handlers, so it must never be unloaded.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map")
  target_link_options(ortbind PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete"
                                      "LINKER:--gc-sections")
  target_compile_options(ortbind PRIVATE -ffunction-sections -fdata-sections -fno-plt)
  set_property(TARGET ortbind APPEND PROPERTY LINK_DEPENDS "${exports}")
  # A process gets the first libstdc++ that is loaded, and some builds of ONNX Runtime need a newer
  # one than the system's. So the core loads none. Sanitizers need the shared one.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT ORTBIND_SANITIZE)
    target_link_options(ortbind PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endif()
