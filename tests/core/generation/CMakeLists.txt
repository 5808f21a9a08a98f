ortbind_add_tests(generation_tests)
target_sources(generation_tests PRIVATE ../cuda/cuda.cpp ../state/decoding.cpp)
