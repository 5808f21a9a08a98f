# Adds a library for each NVIDIA library that the provider needs, as a target named like it (cudart,
# cublas, ...). Each symbol that the provider imports gets a weak stub that aborts with its name,
# so the provider loads, and a real definition among the target's sources takes the stub's place.
function(cuda_sim_add_libraries provider)
  execute_process(
    COMMAND "${CMAKE_READELF}" --wide --dynamic --dyn-syms "${provider}"
    OUTPUT_VARIABLE tables
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "libcu[A-Za-z]+\\.so\\.[0-9]+" sonames "${tables}")
  # A provider may open these two by name, when it first needs them.
  list(APPEND sonames libcuda.so.1 libcudnn.so.9)
  list(REMOVE_DUPLICATES sonames)

  foreach(soname IN LISTS sonames)
    set(source "_Noreturn void cuda_sim_unimplemented(const char* name);\n")
    if(soname STREQUAL "libcuda.so.1")
      # The driver's symbols have no version.
      string(REGEX MATCHALL "UND cu[A-Z][A-Za-z0-9_]+" imports "${tables}")
    else()
      string(REGEX MATCHALL "[A-Za-z0-9_]+@${soname}" imports "${tables}")
    endif()
    foreach(import IN LISTS imports)
      string(REGEX REPLACE "^UND |@.*" "" name "${import}")
      string(APPEND source
             "__attribute__((weak)) void ${name}(void) { cuda_sim_unimplemented(\"${name}\"); }\n")
    endforeach()

    string(REGEX MATCH "^lib([A-Za-z]+)\\.so\\.([0-9]+)$" matched "${soname}")
    set(target "${CMAKE_MATCH_1}")
    set(version "${CMAKE_MATCH_2}")
    set(stubs "${PROJECT_BINARY_DIR}/stubs/${target}.c")
    file(CONFIGURE OUTPUT "${stubs}" CONTENT "${source}" @ONLY)
    add_library(${target} SHARED "${stubs}")
    set_target_properties(${target} PROPERTIES SOVERSION ${version})
    # NVIDIA versions each symbol with its library's name. The simulated GPUs must outlive the
    # provider, which ONNX Runtime unloads with its environment.
    set(versions "${PROJECT_BINARY_DIR}/stubs/${target}.map")
    file(CONFIGURE OUTPUT "${versions}" CONTENT "${soname} { global: *; };\n" @ONLY)
    target_link_options(${target} PRIVATE LINKER:--version-script=${versions} LINKER:-z,nodelete)
    if(NOT target STREQUAL "cudart")
      target_link_libraries(${target} PRIVATE cudart)
    endif()
  endforeach()
endfunction()
