// The facts of the machine that this process runs on.
#pragma once

#include "model/machine.hpp"
#include "model/options.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The facts of this machine. It creates no context, and changes neither the current device nor the environment.
[[nodiscard]] CUDAFIT_API machine this_machine(const probe_options& options = {});

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/probe.hpp"
#endif
