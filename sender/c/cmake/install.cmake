include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rdmakafka)
install(FILES include/rdmakafka.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS rdmakafka rdmakafka_static EXPORT rdmakafka
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT rdmakafka NAMESPACE rdmakafka:: FILE rdmakafka-targets.cmake
  DESTINATION ${package_folder})

write_basic_package_version_file(rdmakafka-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/rdmakafka-config.cmake ${PROJECT_BINARY_DIR}/rdmakafka-config-version.cmake
  DESTINATION ${package_folder})

# Relative to the file, so that `cmake --install --prefix` and a moved folder both work.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
  ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/rdmakafka.pc.in rdmakafka.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rdmakafka.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
