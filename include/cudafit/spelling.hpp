// Target lists, in the syntax of each build tool.
#pragma once

#include "model/target_list.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// Parses a list in any syntax. Flags and variable names identify theirs; otherwise a prefix such as "xla:" does. With
/// neither, sm_86 is SASS, compute_86 is PTX, 86 is both as in CMake, and 8.6 is SASS as in PyTorch. "all" needs
/// `toolkit`.
[[nodiscard]] CUDAFIT_API target_list parse_targets(std::string_view text, cuda_version toolkit = {});

/// The list as a tool accepts it, or the reason why that tool cannot express it.
[[nodiscard]] CUDAFIT_API formatted_targets format_targets(const std::vector<target>& targets, target_syntax syntax);

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/spelling.hpp"
#endif
