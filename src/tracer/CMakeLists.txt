# The library that `cudafit run` injects. It loads into programs with any libstdc++, so it links its own and hides it.
add_library(cudafit_tracer MODULE call_decoder.cpp cupti_search.cpp driver_api.cpp event_writer.cpp injection.cpp
                                  interpose.cpp modules.cpp recorder.cpp)
target_compile_features(cudafit_tracer PRIVATE cxx_std_23)
target_link_libraries(cudafit_tracer PRIVATE cudafit::cudafit cudafit_warnings Threads::Threads)
# A sanitizer's runtime cannot be loaded into a program that was built without it.
target_compile_options(cudafit_tracer PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(cudafit_tracer PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--gc-sections LINKER:-z,nodelete
                                           LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cudafit_tracer PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The command looks for it relative to its own path.
add_dependencies(cudafit_command cudafit_tracer)
install(TARGETS cudafit_tracer DESTINATION lib/cudafit COMPONENT command)
if(SKBUILD)
  install(TARGETS cudafit_tracer DESTINATION ${SKBUILD_DATA_DIR}/lib/cudafit COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
