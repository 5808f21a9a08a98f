# GoogleTest, and ortbind_register_tests, which tells CTest and `./dev test` about a test program.

set(ORTBIND_TEST_TARGET cpu CACHE STRING "The device that CTest runs the tests on")
set_property(CACHE ORTBIND_TEST_TARGET PROPERTY STRINGS cpu webgpu cuda-sim cuda)

if(NOT GTest_DIR AND NOT CMAKE_PREFIX_PATH)
  execute_process(
    COMMAND "${PROJECT_SOURCE_DIR}/dev" headers --tests
    OUTPUT_VARIABLE pinned_googletest
    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(GTest CONFIG REQUIRED HINTS "${pinned_googletest}")
include(GoogleTest)

# CTest reads this first. It fetches what the target lacks and brings the test models up to date.
# A program needs the environment even to list its tests.
file(
  CONFIGURE
  OUTPUT "${PROJECT_BINARY_DIR}/test_environment.cmake"
  CONTENT [[
execute_process(
  COMMAND "@PROJECT_SOURCE_DIR@/dev" environment --on "@ORTBIND_TEST_TARGET@"
  OUTPUT_VARIABLE ortbind_environment
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" ortbind_environment "${ortbind_environment}")
foreach(setting IN LISTS ortbind_environment)
  string(REGEX MATCH "^([^=]+)=(.*)" setting "${setting}")
  set(ENV{${CMAKE_MATCH_1}} "${CMAKE_MATCH_2}")
endforeach()
]]
  @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
                                       "${PROJECT_BINARY_DIR}/test_environment.cmake")

# A line for each program: its name, and the targets that it is for, if it is not for all.
file(WRITE "${PROJECT_BINARY_DIR}/test_programs.txt" "")

# ortbind_register_tests(PROGRAM [TARGET...])
function(ortbind_register_tests program)
  list(JOIN ARGN " " targets)
  file(APPEND "${PROJECT_BINARY_DIR}/test_programs.txt" "${program} ${targets}\n")
  if(ARGN AND NOT ORTBIND_TEST_TARGET IN_LIST ARGN)
    return()
  endif()
  # A program lists only the tests of the target. The label makes CTest ask again when that changes.
  gtest_discover_tests(
    ${program}
    TEST_PREFIX "${program}."
    NO_PRETTY_VALUES NO_PRETTY_TYPES
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 120
    PROPERTIES LABELS "${ORTBIND_TEST_TARGET}")
  # As a property too, which is where an IDE looks when it starts a test in its debugger.
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${program}_environment.cmake")
  file(CONFIGURE OUTPUT "${script}" CONTENT [[
if(@program@_TESTS)
  set_tests_properties(${@program@_TESTS} PROPERTIES ENVIRONMENT "${ortbind_environment}")
endif()
]] @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()
