# The *_test.cpp files here make the program core_tests, and those of a folder NAME make NAME_tests.
# A folder that needs more has a CMakeLists.txt of its own, which calls ortbind_add_tests(NAME_tests).

if(NOT TARGET ortbind)
  return()
endif()

find_package(Threads REQUIRED)

add_subdirectory(libraries)
add_subdirectory(support)

function(ortbind_add_tests name)
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  if(ARGC GREATER 1)
    set(folder "${ARGV1}")
  endif()
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ortbind_test_support)
  target_precompile_headers(${name} REUSE_FROM ortbind_test_support)
  ortbind_register_tests(${name})
endfunction()

add_executable(abi_test abi/abi_test.c)
set_target_properties(abi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(abi_test PRIVATE ortbind ortbind_warnings)

ortbind_add_tests(core_tests)
add_dependencies(core_tests abi_test ortbind_test_old_onnxruntime)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  else()
    ortbind_add_tests(${folder}_tests "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  endif()
endforeach()
