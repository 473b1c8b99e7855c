file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tensord ${sources})
target_link_libraries(tensord PRIVATE td_api td_config dep::microhttpd dep::uv)
set_target_properties(tensord PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
