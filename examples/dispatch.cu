// Selects an implementation by the features of the code that will run, not by those of the GPU.
#include <cuda_bf16.h>

#include <cstdio>
#include <cudafit/build.hpp>
#include <cudafit/device.hpp>
#include <cudafit/error_check.hpp>
#include <cudafit/runtime.hpp>

template <class Value>
__device__ Value square_in_bf16(Value value) {
  // This stops the build only for an architecture that instantiates the template.
  CUDAFIT_STATIC_REQUIRE_DEPENDENT(Value, cudafit::feature::bf16);
  return __bfloat162float(__hmul(__float2bfloat16(value), __float2bfloat16(value)));
}

template <class Value>
__global__ void square(Value* value) {
  if constexpr (CUDAFIT_HAS_FEATURE(bf16))
    *value = square_in_bf16(*value);
  else
    *value *= *value;
}

int main() {
  const cudafit::device& gpu = cudafit::get_current_device();
  const cudafit::kernel_limits limits = cudafit::limits_of(square<float>, gpu);
  limits.check(1, 1).exit_if_failed();

  constexpr auto targets = CUDAFIT_COMPILED_TARGETS;
  const bool has_bf16 = targets.select(gpu.capability()).supports(cudafit::feature::bf16);
  std::printf("compiled for %d targets; this GPU squares in %s\n", targets.size(), has_bf16 ? "bf16" : "fp32");
  std::printf("best block size: %d\n", limits.limits().get_best_block_size());

  float* value = nullptr;
  CUDAFIT_CHECK(cudaMallocManaged(&value, sizeof *value));
  *value = 3;
  square<<<1, 1>>>(value);
  CUDAFIT_CHECK(cudaDeviceSynchronize());
  std::printf("%g\n", static_cast<double>(*value));
}
