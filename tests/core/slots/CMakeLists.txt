# The slot cache has no public API, so this program holds the core's objects and calls them directly.

ortbind_add_tests(slots_tests)
target_sources(slots_tests PRIVATE ../state/decoding.cpp "$<TARGET_OBJECTS:ortbind>")
target_include_directories(slots_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
