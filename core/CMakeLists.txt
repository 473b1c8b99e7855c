add_subdirectory(kernels)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/core/(kernels|embed/library)/")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(avx512 -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2)
  set_source_files_properties(numbers/loops/avx2.c PROPERTIES COMPILE_OPTIONS "${avx2}")
  set_source_files_properties(numbers/loops/avx512.c PROPERTIES COMPILE_OPTIONS "${avx2};${avx512}")
else()
  list(FILTER sources EXCLUDE REGEX "/loops/avx")
endif()
add_library(td_core STATIC ${sources})
target_link_libraries(td_core PUBLIC td_kernels Threads::Threads m
                      PRIVATE dep::fast_float dep::dragonbox dep::static_farmhash dep::murmurhash
                              dep::re2 dep::unistring dep::cctz)

add_subdirectory(embed/library)
