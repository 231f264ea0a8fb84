// Hardware features, as exact sets of capabilities: a higher number does not always have more.
#pragma once

#include "version.hpp"

CUDAFIT_BEGIN_NAMESPACE

// clang-format off
#define CUDAFIT_FEATURES(X) \
  X(fp16, "fp16") X(atomic_add_fp64, "atomic_add_fp64") X(dp4a, "dp4a") \
  X(cooperative_launch, "cooperative_launch") X(tensor_fp16, "tensor_fp16") X(tensor_int8, "tensor_int8") \
  X(tensor_int4, "tensor_int4") X(tensor_fp64, "tensor_fp64") X(bf16, "bf16") \
  X(tf32, "tf32") X(async_copy, "async_copy") X(fp8, "fp8") \
  X(clusters, "clusters") X(tma, "tma") X(wgmma, "wgmma") \
  X(fp4, "fp4") X(fp4_mma_sync, "fp4_mma_sync") X(tcgen05, "tcgen05")
// clang-format on
CUDAFIT_LABELED_ENUM(feature, name_of, CUDAFIT_FEATURES);

CUDAFIT_HIDDEN inline constexpr int feature_count = static_cast<int>(feature::tcgen05) + 1;

/// Whether GPUs of a capability have a feature in hardware. Beyond the table, only features that no GPU has dropped.
CUDAFIT_HD constexpr bool supports(capability gpu, feature which) noexcept {
  const int n = get_capability_number(gpu);
  switch (which) {
    case feature::fp16: return n >= 53;
    case feature::atomic_add_fp64:
    case feature::cooperative_launch: return n >= 60;
    case feature::dp4a: return n >= 61;
    case feature::tensor_fp16: return n >= 70;
    case feature::tensor_int8: return n >= 72 && n <= 121 && n != 107;
    case feature::tensor_int4: return n >= 75 && n <= 89;
    case feature::tensor_fp64: return n == 80 || n == 90 || n == 100 || n == 107;
    case feature::bf16:
    case feature::tf32:
    case feature::async_copy: return n >= 80;
    case feature::fp8: return n >= 89;
    case feature::clusters:
    case feature::tma: return n >= 90;
    case feature::wgmma: return n == 90;
    case feature::fp4: return n >= 100;
    case feature::fp4_mma_sync: return gpu.major_version == 12;
    case feature::tcgen05: return gpu.major_version == 10 || gpu.major_version == 11;
  }
  return false;
}

CUDAFIT_END_NAMESPACE
