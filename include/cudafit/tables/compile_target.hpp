// The target to give NVRTC or ptxas when code is compiled for the GPU at hand.
#pragma once

#include "target.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The best target that a compiler of version `toolkit` builds for `gpu`: SASS with the most features, or else PTX
/// for the driver to compile. `driver` is the CUDA version of the driver, and is not checked if it is unknown. The
/// result is not `is_known()` if no output of that compiler loads.
[[nodiscard]] CUDAFIT_HD constexpr target select_compile_target(capability gpu, cuda_version toolkit,
                                                                cuda_version driver = {}) noexcept {
  if (driver.is_known() && driver < get_min_driver_cuda_version(toolkit)) return {};
  target sass;
  target ptx;
  const auto consider = [&](capability compute) {
    for (int index = 0; index <= static_cast<int>(target_suffix::specific); ++index) {
      const target candidate{code_kind::sass, compute, static_cast<target_suffix>(index)};
      const int first_major = candidate.suffix == target_suffix::family ? 10 : 9;
      if (!can_build(toolkit, compute) || toolkit < get_first_toolkit(candidate)) continue;
      if (candidate.suffix != target_suffix::none && compute.major_version < first_major) continue;
      if (runs_on(candidate, gpu)) sass = candidate;
      if (runs_on(candidate.as(code_kind::ptx), gpu)) ptx = candidate.as(code_kind::ptx);
    }
  };
  for (const capability_traits& row : CUDAFIT_TABLE(capabilities)) consider(row.compute);
  if (!is_listed(gpu)) consider(gpu);
  if (sass.is_known()) return sass;
  return !driver.is_known() || get_max_ptx_version(toolkit) <= get_max_ptx_version(driver) ? ptx : target{};
}

CUDAFIT_END_NAMESPACE
