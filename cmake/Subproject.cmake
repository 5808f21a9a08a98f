# As a part of another project, ortbind installs its library with that project's programs, and tells
# them where to find it. The path is relative to each program, so the prefix may be moved.

# GNUInstallDirs is not included here, since that would move the other project's files too.
set(bin_dir bin)
set(lib_dir lib)
if(CMAKE_INSTALL_BINDIR)
  set(bin_dir "${CMAKE_INSTALL_BINDIR}")
endif()
if(CMAKE_INSTALL_LIBDIR)
  set(lib_dir "${CMAKE_INSTALL_LIBDIR}")
endif()

if(NOT ORTBIND_INSTALL)
  set_target_properties(ortbind PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS ortbind RUNTIME DESTINATION "${bin_dir}"
                          LIBRARY DESTINATION "${lib_dir}" NAMELINK_SKIP)
endif()

# Windows looks beside the program.
if(NOT WIN32 AND NOT CMAKE_SKIP_RPATH AND NOT CMAKE_SKIP_INSTALL_RPATH)
  cmake_path(ABSOLUTE_PATH bin_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(ABSOLUTE_PATH lib_dir BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH lib_dir BASE_DIRECTORY "${bin_dir}" OUTPUT_VARIABLE bin_to_lib)
  set(origin "$ORIGIN")
  if(APPLE)
    set(origin "@loader_path")
  endif()
  # A target cannot pass INSTALL_RPATH on, and older versions of CMake garble a $ in a link option.
  set(rpath_file "${PROJECT_BINARY_DIR}/rpath.rsp")
  file(CONFIGURE OUTPUT "${rpath_file}" CONTENT [["-Wl,-rpath,@origin@/@bin_to_lib@"]] @ONLY)
  target_link_options(ortbind INTERFACE "$<BUILD_INTERFACE:$<HOST_LINK:@${rpath_file}>>")
  set_property(TARGET ortbind APPEND PROPERTY INTERFACE_LINK_DEPENDS
                                              "$<BUILD_INTERFACE:${rpath_file}>")
endif()
