add_library(td_kernels STATIC kernels.c)
target_include_directories(td_kernels PUBLIC ${PROJECT_SOURCE_DIR})
