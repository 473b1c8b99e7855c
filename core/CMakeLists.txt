add_subdirectory(kernels)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/core/(kernels|library)/")
add_library(td_core STATIC ${sources})
target_link_libraries(td_core PUBLIC td_kernels Threads::Threads m
                      PRIVATE dep::fast_float dep::dragonbox dep::static_farmhash dep::murmurhash
                              dep::re2 dep::unistring dep::cctz)

add_subdirectory(library)
