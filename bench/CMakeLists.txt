add_library(td_bench_kernels MODULE kernels/exports.c)
target_link_libraries(td_bench_kernels PRIVATE td_kernels)

add_library(td_bench_features MODULE features/exports.c)
target_link_libraries(td_bench_features PRIVATE td_core)
