add_library(td_kernels STATIC blocking.c interleave.c isa.c isa_portable.c pace.c permutation.c reduce.c
                              sequences.c transpose.c truncate.c)
target_link_libraries(td_kernels PUBLIC m)
# Nothing reads the floating-point flags. Without this, a loop that computes under a condition does not vectorise.
target_compile_options(td_kernels PUBLIC -fno-trapping-math)
target_include_directories(td_kernels PUBLIC ${PROJECT_SOURCE_DIR})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_sources(td_kernels PRIVATE isa_avx2.c)
  target_compile_definitions(td_kernels PRIVATE TD_HAVE_AVX2)
  set_source_files_properties(isa_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

if(TENSORD_SANITIZE)
  target_compile_definitions(td_kernels PUBLIC TD_SANITIZED)
endif()
