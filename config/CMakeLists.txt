file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(td_config STATIC ${sources})
target_link_libraries(td_config PUBLIC td_core PRIVATE dep::jansson)
