install(TARGETS stackcollapse-fw)
install(TARGETS scfw EXPORT scfw)
install(DIRECTORY include/scfw TYPE INCLUDE)
install(FILES docs/stackcollapse-fw.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Paths are relative to the file, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
  ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/scfw.pc.in scfw.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/scfw.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
