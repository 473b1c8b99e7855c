# libtensord.so, with its header and pkg-config file.

add_library(td_library SHARED tensord.c)
target_link_libraries(td_library PRIVATE td_core)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(td_library PROPERTIES OUTPUT_NAME tensord VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
# A result's release callbacks may be called after dlclose, so the library is never unloaded.
target_link_options(td_library PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

include(GNUInstallDirs)
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tensord.pc.in tensord.pc @ONLY)

# scripts/run builds only the server, which can be installed alone.
install(CODE [[
  if(NOT EXISTS "$<TARGET_FILE:td_library>")
    message(STATUS "Leaving out libtensord, which is not built; cmake --build builds it")
    return()
  endif()
]])
install(TARGETS td_library)
install(FILES ../include/tensord.h TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tensord.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
