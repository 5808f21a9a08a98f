# The serving and generation code that has no tensors, compiled without the rest of the core.
set(core "${PROJECT_SOURCE_DIR}/src")
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(
  policy_tests
  ${sources}
  "${core}/generation/prefix_index.cpp"
  "${core}/generation/sampler.cpp"
  "${core}/generation/sampling.cpp"
  "${core}/generation/stop_rules.cpp"
  "${core}/runtime/alarm.cpp"
  "${core}/runtime/error.cpp"
  "${core}/runtime/options.cpp"
  "${core}/serving/batch_policy.cpp"
  "${core}/serving/batch_tuner.cpp"
  "${core}/serving/request_queue.cpp"
  "${core}/serving/statistics.cpp")
set_target_properties(policy_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  # clang-tidy needs a command for each.
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_include_directories(policy_tests PRIVATE "${core}" "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(policy_tests PRIVATE ortbind_warnings GTest::gmock_main Threads::Threads)
target_compile_options(policy_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
ortbind_register_tests(policy_tests cpu)
