cudafit_find_or_fetch(CLI11 https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
                      46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)

add_executable(cudafit_command)
cudafit_add_sources(cudafit_command)
target_link_libraries(cudafit_command PRIVATE cudafit_scan CLI11::CLI11 cudafit_warnings)
set_target_properties(cudafit_command PROPERTIES OUTPUT_NAME cudafit RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(MINGW)
  target_link_options(cudafit_command PRIVATE -municode)
elseif(CUDAFIT_STATIC_RUNTIME)
  # Loading libstdc++ would take longer than most checks do.
  target_link_options(cudafit_command PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()

install(TARGETS cudafit_command COMPONENT command)
if(SKBUILD)
  install(TARGETS cudafit_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
