# cmake --install, and cpack for a .deb. core/embed/library installs the C library, since that needs no server.

include(GNUInstallDirs)
configure_file(${PROJECT_SOURCE_DIR}/docs/tensord.1.in tensord.1 @ONLY)

install(TARGETS tensord)
install(FILES ${PROJECT_BINARY_DIR}/tensord.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES config/tensord.example.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tensord)
install(DIRECTORY config/pipelines DESTINATION ${CMAKE_INSTALL_DATADIR}/tensord)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN *.in EXCLUDE)
# These are compiled in, so no dependency brings their licences. Only Debian and Ubuntu keep them in this place.
foreach(package libfast-float-dev libdragonbox-dev libfarmhash-dev libflatbuffers-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "tensord maintainers" CACHE STRING "The package's Maintainer field")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs tensor operators and feature pipelines on JSON, safetensors, .npy and\nOpen Inference Protocol requests.")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata-legacy) # Debian 12 has none, and needs none
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # with the scripts that run ldconfig
set(CPACK_STRIP_FILES ON)
include(CPack)
