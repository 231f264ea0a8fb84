# Derives the architectures from the GPUs that a product supports, and fails the build if the result misses one.
cmake_minimum_required(VERSION 3.18)
project(build_gate LANGUAGES CXX CUDA)

if(NOT TARGET cudafit::cudafit)
  find_package(cudafit REQUIRED)
endif()

set(supported_gpus T4 8.6 H100)
cudafit_architectures(CMAKE_CUDA_ARCHITECTURES GPUS ${supported_gpus})

add_executable(gated ../fail_fast.cu)
target_link_libraries(gated PRIVATE cudafit::static)
cudafit_require(gated GPUS ${supported_gpus} NO_JIT)
