// A machine as JSON that is safe to paste into a bug report. docs/snapshots.md describes the format.
#pragma once

#include <string>

#include "model/machine.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The snapshot of a machine, which `cudafit --machine` reads.
[[nodiscard]] CUDAFIT_API std::string snapshot_of(const machine& facts);

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/snapshot.hpp"
#endif
