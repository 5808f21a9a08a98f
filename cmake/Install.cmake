# What `cmake --install` writes. No file records the prefix, so the result may be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(ortbind PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS ortbind EXPORT ortbind INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ortbind TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/ortbind")
install(EXPORT ortbind NAMESPACE ortbind:: FILE ortbindTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(ortbindConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ortbindConfig.cmake "${PROJECT_BINARY_DIR}/ortbindConfigVersion.cmake"
        DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/ortbind.pc.in ortbind.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ortbind.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TARGET ortbind_cli)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_property(TARGET ortbind_cli APPEND
               PROPERTY INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib}")
  install(TARGETS ortbind_cli)
endif()
