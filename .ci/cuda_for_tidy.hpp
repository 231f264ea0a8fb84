// What nvcc declares by itself, for clang-tidy.
#pragma once

// clang-format off
#include <memory>
#include <string>
#define __CUDACC__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#include <crt/host_defines.h>
#undef __noinline__
#include <cuda_runtime.h>
// clang-format on

// cuda_bf16.h defines its functions with device intrinsics, so only what the examples use is declared.
#define __CUDA_BF16_H__
struct __nv_bfloat16 {};
__device__ __nv_bfloat16 __float2bfloat16(float);
__device__ __nv_bfloat16 __hmul(__nv_bfloat16, __nv_bfloat16);
__device__ float __bfloat162float(__nv_bfloat16);

extern "C" __device__ int printf(const char*, ...);
extern "C" __device__ void __assert_fail(const char*, const char*, unsigned, const char*);
__device__ void __syncthreads();
__device__ void __trap();
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
