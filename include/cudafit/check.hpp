// The check of the running process against the machine that it runs on.
#pragma once

#include "inspect.hpp"
#include "judge.hpp"
#include "probe.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// Judges every module of this process on this machine. It never prints, exits or throws for a bad machine.
[[nodiscard]] CUDAFIT_API report check(const options& settings = {});

/// Silent when the code runs. Otherwise prints the report to stderr, and exits with status 1 unless it passes, as an
/// `uncertain` verdict does by default.
CUDAFIT_API void require(const options& settings = {});

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/check.hpp"
#endif
