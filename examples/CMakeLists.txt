# build_gate is a project of its own, which the integration tests build against the installed package.
function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE cudafit::static cudafit_warnings)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
endfunction()

add_example(choose_gpu choose_gpu.cpp)
add_example(device_query device_query.cpp)
if(UNIX)
  add_example(cpu_fallback cpu_fallback/main.cpp)
endif()

if(CMAKE_CUDA_COMPILER)
  add_example(fail_fast fail_fast.cu)
  add_example(check_launch check_launch.cu)
  add_library(square_plugin MODULE cpu_fallback/plugin.cu)
  set_target_properties(square_plugin PROPERTIES CUDA_ARCHITECTURES "80-real;90-real")
endif()
