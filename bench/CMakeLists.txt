# The native sides of `./dev bench`. docs/performance.md has the method.

find_package(Threads REQUIRED)

add_executable(ortbind_bench worker.cpp floor.cpp batch_limit.cpp generation_limit.cpp cpp_api.cpp)
target_link_libraries(
  ortbind_bench PRIVATE ortbind ortbind_onnxruntime_headers ortbind_warnings benchmark::benchmark
                        Threads::Threads ${CMAKE_DL_LIBS})

add_library(ortbind_count_allocations MODULE count_allocations.c)
target_link_libraries(ortbind_count_allocations PRIVATE ortbind_warnings)
