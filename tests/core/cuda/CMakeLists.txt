# The same tests make two programs, one for each way of attaching CUDA to a session.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "/faults_test.cpp$")
add_library(cuda_test_cases OBJECT cuda.cpp ${sources})
target_link_libraries(cuda_test_cases PRIVATE ortbind_test_support)
target_precompile_headers(cuda_test_cases REUSE_FROM ortbind_test_support)

# A wait that fails inside the plugin's factory ends the process, so only this one sweeps faults.
add_executable(cuda_tests faults_test.cpp)
add_executable(cuda_plugin_tests as_plugin.cpp discovery.c)
set_target_properties(cuda_plugin_tests PROPERTIES ENABLE_EXPORTS ON)

foreach(program IN ITEMS cuda_tests cuda_plugin_tests)
  target_link_libraries(${program} PRIVATE cuda_test_cases ortbind_test_support)
  ortbind_register_tests(${program} cuda-sim cuda)
endforeach()
