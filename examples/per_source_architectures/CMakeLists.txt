# Builds a Hopper-only source file for just the GPUs that can run it, and fails if its kernel spills.
cmake_minimum_required(VERSION 3.18)
project(per_source_architectures CXX CUDA)
find_package(cudafit REQUIRED)

set(GPUS 8.0 9.0 CACHE STRING "The GPUs to build for; native stands for those of this machine")
cudafit_architectures(hopper_architectures GPUS ${GPUS} FEATURES wgmma SKIP_UNSUPPORTED)

if(hopper_architectures)
  add_library(hopper_kernels STATIC hopper_kernels.cu)
  target_link_libraries(hopper_kernels PRIVATE cudafit::cudafit)
  set_target_properties(hopper_kernels PROPERTIES CUDA_ARCHITECTURES "${hopper_architectures}")
  cudafit_require(hopper_kernels GPUS 9.0 KERNELS fence_and_store MAX_REGISTERS 32 MAX_STACK 0)
endif()
