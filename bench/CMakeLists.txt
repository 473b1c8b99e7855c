add_library(td_bench_kernels MODULE kernels/exports.c)
target_link_libraries(td_bench_kernels PRIVATE td_kernels)
