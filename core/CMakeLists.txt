add_subdirectory(kernels)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/core/(kernels|numbers/loops|embed/library)/|/core/rows/csv/usual_rows\\.c$")
add_library(td_core STATIC ${sources})
td_compile_for_each_isa(td_core numbers/loops/read/table.c)
td_compile_for_each_isa(td_core numbers/loops/write/table.c)
td_compile_for_each_isa(td_core rows/csv/usual_rows.c)
target_link_libraries(td_core PUBLIC td_kernels Threads::Threads m
                      PRIVATE dep::fast_float dep::dragonbox dep::static_farmhash dep::murmurhash
                              dep::re2 dep::unistring dep::flatbuffers dep::lz4 dep::zstd)

add_subdirectory(embed/library)
