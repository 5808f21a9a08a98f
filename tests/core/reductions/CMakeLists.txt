# TopTokens has no public API, so this program holds the core's objects and calls them directly.

ortbind_add_tests(reductions_tests)
target_sources(reductions_tests PRIVATE ../cuda/cuda.cpp ../state/decoding.cpp
                                        "$<TARGET_OBJECTS:ortbind>")
target_include_directories(reductions_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
