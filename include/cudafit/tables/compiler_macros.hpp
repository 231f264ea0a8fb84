// What the current compiler pass is for, from the macros of nvcc, clang and NVRTC. build.hpp has the public names.
#pragma once

#ifdef __CUDA_ARCH__
#define CUDAFIT_ARCH (__CUDA_ARCH__ / 10)
#define CUDAFIT_PASS_ARCHS __CUDA_ARCH__
#elif defined(__CUDA_ARCH_LIST__)
#define CUDAFIT_ARCH 0
#define CUDAFIT_PASS_ARCHS __CUDA_ARCH_LIST__
#else
#define CUDAFIT_ARCH 0
#define CUDAFIT_PASS_ARCHS 0
#endif

#ifdef __CUDA_ARCH_LIST__
#define CUDAFIT_ARCH_LIST __CUDA_ARCH_LIST__
#elif defined(__CUDA_ARCH__)
#define CUDAFIT_ARCH_LIST __CUDA_ARCH__
#else
#define CUDAFIT_ARCH_LIST
#endif

// The value of a `target_suffix`. A host pass cannot see the suffix, and assumes the one with the most features.
#if !defined(__CUDA_ARCH__) || defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || defined(__CUDA_ARCH_FEAT_SM120_ALL)
#define CUDAFIT_SUFFIX 2
#define CUDAFIT_SUFFIX_TEXT ""
#elif defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define CUDAFIT_SUFFIX 1
#define CUDAFIT_SUFFIX_TEXT " with the f suffix"
#else
#define CUDAFIT_SUFFIX 0
#define CUDAFIT_SUFFIX_TEXT " with no a or f suffix"
#endif
#define CUDAFIT_PASS_SUFFIX static_cast<::cudafit::target_suffix>(CUDAFIT_SUFFIX)

// `target::supports` for the preprocessor, which cannot call it. A test compares the two on every target. They take
// arguments so that a misspelled name is an error in #if, where an unknown identifier would be 0.
#define CUDAFIT_FEATURE_fp16() (CUDAFIT_ARCH >= 53)
#define CUDAFIT_FEATURE_atomic_add_fp64() (CUDAFIT_ARCH >= 60)
#define CUDAFIT_FEATURE_dp4a() (CUDAFIT_ARCH >= 61)
#define CUDAFIT_FEATURE_cooperative_launch() (CUDAFIT_ARCH >= 60)
#define CUDAFIT_FEATURE_tensor_fp16() (CUDAFIT_ARCH >= 70)
#define CUDAFIT_FEATURE_tensor_int8() (CUDAFIT_ARCH >= 72)
#define CUDAFIT_FEATURE_tensor_int4() (CUDAFIT_ARCH >= 75 && CUDAFIT_ARCH <= 89)
#define CUDAFIT_FEATURE_tensor_fp64() (CUDAFIT_ARCH >= 80)
#define CUDAFIT_FEATURE_bf16() (CUDAFIT_ARCH >= 80)
#define CUDAFIT_FEATURE_tf32() (CUDAFIT_ARCH >= 80)
#define CUDAFIT_FEATURE_async_copy() (CUDAFIT_ARCH >= 80)
#define CUDAFIT_FEATURE_fp8() (CUDAFIT_ARCH >= 89)
#define CUDAFIT_FEATURE_clusters() (CUDAFIT_ARCH >= 90)
#define CUDAFIT_FEATURE_tma() (CUDAFIT_ARCH >= 90)
#define CUDAFIT_FEATURE_wgmma() (CUDAFIT_ARCH == 90 && CUDAFIT_SUFFIX == 2)
#define CUDAFIT_FEATURE_fp4() (CUDAFIT_ARCH >= 100 && CUDAFIT_SUFFIX != 0)
#define CUDAFIT_FEATURE_fp4_mma_sync() (CUDAFIT_ARCH / 10 == 12 && CUDAFIT_SUFFIX != 0)
#define CUDAFIT_FEATURE_tcgen05() (CUDAFIT_ARCH >= 100 && CUDAFIT_ARCH < 120 && CUDAFIT_SUFFIX != 0)
