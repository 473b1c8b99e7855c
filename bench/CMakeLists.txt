add_library(td_bench_kernels MODULE kernels/exports.c)
target_link_libraries(td_bench_kernels PRIVATE td_kernels)

add_library(td_bench_engine MODULE engine/exports.c numbers/exports.c numbers/library.cc)
target_link_libraries(td_bench_engine PRIVATE td_core)
