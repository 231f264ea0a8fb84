include(GNUInstallDirs)

add_library(cudafit_c SHARED)
add_library(cudafit::c ALIAS cudafit_c)
cudafit_add_sources(cudafit_c)
cudafit_link_scan(cudafit_c)
target_link_libraries(cudafit_c PRIVATE nlohmann_json::nlohmann_json cudafit_warnings)
target_include_directories(cudafit_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(cudafit_c PROPERTIES OUTPUT_NAME cudafit EXPORT_NAME c PREFIX lib
                      VERSION ${PROJECT_VERSION} SOVERSION 0 DEFINE_SYMBOL CUDAFIT_BUILDING_C_API
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(cudafit_c PRIVATE LINKER:--version-script=${version_script},--gc-sections)
  set_target_properties(cudafit_c PROPERTIES LINK_DEPENDS ${version_script})
endif()
if(CUDAFIT_STATIC_RUNTIME)
  # The host process may have loaded an older libstdc++.
  target_link_options(cudafit_c PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(CUDAFIT_INSTALL)
  install(TARGETS cudafit_c EXPORT cudafit-c-targets COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT cudafit-c-targets NAMESPACE cudafit:: DESTINATION ${package_dir} COMPONENT library)
  file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(pc_name libcudafit)
  set(pc_libs "-L\${pcfiledir}/.. -lcudafit")
  configure_file(${PROJECT_SOURCE_DIR}/cmake/cudafit.pc.in libcudafit.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libcudafit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
endif()
