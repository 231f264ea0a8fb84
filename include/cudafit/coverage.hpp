// Which GPUs and drivers a set of files covers, and what changed between two releases.
#pragma once

#include "judge.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// Stands for the GPUs that do not exist yet.
CUDAFIT_HIDDEN inline constexpr capability future_gpu{99, 0};

/// A set of files on one GPU.
struct coverage {
  capability gpu;
  cudafit::verdict verdict = verdict::fails;
  target selected;                ///< for the first file
  int skipped = 0;                ///< units that a library keeps for other GPUs
  cuda_version min_cuda_version;  ///< of the oldest driver that gives this verdict
};

/// The coverage of `files` on one GPU, by the same rules as `judge`.
[[nodiscard]] CUDAFIT_API coverage coverage_of(const std::vector<binary>& files, capability gpu,
                                               const policy& settings = {});

/// The changes between two releases, whose lists have the same GPUs in the same order. GPUs that changed alike share
/// a finding. The loss of a GPU, or of drivers, is an error.
[[nodiscard]] CUDAFIT_API finding_list compare_coverage(const std::vector<coverage>& before,
                                                        const std::vector<coverage>& after);

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/coverage.hpp"
#endif
