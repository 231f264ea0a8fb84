// What a check accepts, and what it asks for beyond code that loads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../tables/feature.hpp"
#include "../tables/units.hpp"

CUDAFIT_BEGIN_NAMESPACE

struct policy {
  /// The CUDA indices of the GPUs that decide; other visible GPUs give warnings. If empty: on this machine, the
  /// current context's device or else device 0; on a saved or imagined one, all.
  std::vector<int> devices;
  bool all_devices = false;

  bool allow_partial = false;   ///< pass when only some units load
  bool allow_uncertain = true;  ///< pass when the facts cannot decide; the CMake gate turns this off
  bool no_jit = false;          ///< fail when PTX would have to be compiled, except in NVIDIA's libraries
  bool strict = false;          ///< every unit that is not `optional` must load, and `uncertain` does not pass

  /// Patterns of source files, kernels or binary files whose code need not load, matched as `ignore` is.
  std::vector<std::string> optional;

  /// Patterns of kernels that must have a body on each GPU that decides. `kernel_query` describes the patterns.
  std::vector<std::string> kernels;
  int max_registers = 0;           ///< per thread, for those kernels; 0 is no limit
  std::optional<bytes> max_stack;  ///< per thread, for those kernels
  bool is_build_gate = false;      ///< a named library is held to the rules for a program's compiled-out kernels

  /// Patterns of files to judge, and to leave out. A pattern with `*` or `?` must match the whole name or path;
  /// any other may be a part of the path.
  std::vector<std::string> only;
  std::vector<std::string> ignore;

  std::vector<feature> features;
  capability min_capability;
  bytes min_memory;
};

CUDAFIT_END_NAMESPACE
