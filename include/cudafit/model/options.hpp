// How this machine is probed, and which code of this process is checked.
#pragma once

#include <string>
#include <vector>

#include "policy.hpp"

CUDAFIT_BEGIN_NAMESPACE

enum class depth : unsigned char {
  live,     ///< calls cuInit, and is authoritative; belongs after any fork, or setenv of CUDA's variables
  passive,  ///< never initialises CUDA, so a child that is forked later can still use the GPU
};

struct probe_options {
  cudafit::depth depth = depth::live;
  /// Read every layer even when nothing is wrong, as for a snapshot. It costs a start of NVML.
  bool complete = false;
  /// Read /proc, /sys, /dev and /etc under this directory.
  std::string sysroot{};
};

struct options : policy {
  cudafit::depth depth = depth::live;
  /// Files that are not loaded yet, such as a plug-in before dlopen. They are read, not loaded.
  std::vector<std::string> files;
  /// Whether to check the modules that are loaded.
  bool loaded_modules = true;
};

CUDAFIT_END_NAMESPACE
