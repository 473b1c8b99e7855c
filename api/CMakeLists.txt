file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
include(embed.cmake)
add_library(td_api STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_link_libraries(td_api PUBLIC td_core dep::jansson PRIVATE dep::zlib resolv) # glibc has its base64 there
