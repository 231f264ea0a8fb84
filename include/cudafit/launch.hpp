// The report on a launch: each finding has the value, its limit, and a fix that loses no work.
#pragma once

#include "launch_limits.hpp"
#include "report.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The report on a launch. `runtime` decides only which error number is predicted.
[[nodiscard]] CUDAFIT_API report judge_launch(const launch_limits& limits, const launch_config& launch,
                                              cuda_version runtime = {});

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/launch.hpp"
#endif
