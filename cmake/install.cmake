# The headers, the CMake package and the pkg-config file. Every path in them is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/cudafit)
configure_package_config_file(cmake/cudafit-config.cmake.in cudafit-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# Before 1.0, a minor release may change the API.
write_basic_package_version_file(cudafit-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_libs)
set(pc_name cudafit)
configure_file(cmake/cudafit.pc.in cudafit.pc @ONLY)

install(TARGETS cudafit EXPORT cudafit-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT cudafit-targets NAMESPACE cudafit:: DESTINATION ${package_dir} COMPONENT library)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(DIRECTORY tools/gate DESTINATION ${package_dir} COMPONENT library)
install(FILES src/cudafit.cpp cmake/cudafit-functions.cmake ${PROJECT_BINARY_DIR}/cudafit-config.cmake
              ${PROJECT_BINARY_DIR}/cudafit-config-version.cmake DESTINATION ${package_dir} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/cudafit.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig COMPONENT library)
install(FILES LICENSE TYPE DOC COMPONENT library)
if(CUDAFIT_BUNDLED_LICENSES)
  install(DIRECTORY ${CUDAFIT_BUNDLED_LICENSES} TYPE DOC COMPONENT command)
  install(DIRECTORY ${CUDAFIT_BUNDLED_LICENSES} DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

if(cudafit_is_top_level)
  set(CPACK_GENERATOR TGZ)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
