# The Python package is its sources plus libcudafit. The copy in the build directory is for the tests.
file(GLOB package_files CONFIGURE_DEPENDS cudafit/*.py cudafit/py.typed)
set(package_directory ${CMAKE_CURRENT_BINARY_DIR}/cudafit)
add_custom_target(cudafit_python ALL
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package_directory}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${package_files} ${package_directory}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:cudafit_c>
          ${package_directory}/libcudafit${CMAKE_SHARED_LIBRARY_SUFFIX}
  VERBATIM)

if(SKBUILD)
  target_link_options(cudafit_c PRIVATE -s)  # the wheel strips only what is installed as a target
  # As one file, since a wheel cannot hold the symbolic links of a soname.
  install(FILES $<TARGET_FILE:cudafit_c> DESTINATION cudafit RENAME libcudafit${CMAKE_SHARED_LIBRARY_SUFFIX}
          COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
