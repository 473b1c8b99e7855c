file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(td_api STATIC ${sources})
target_link_libraries(td_api PUBLIC td_core dep::jansson PRIVATE dep::zlib)
