// Follows the imports of programs and libraries as the loader would. Nothing is loaded or run.
#pragma once

#include "judge.hpp"

CUDAFIT_BEGIN_NAMESPACE

struct resolver_options {
  /// Report symbols and symbol versions that no loaded library defines.
  bool check_symbols = true;
  /// An absolute path, such as /etc/ld.so.cache, is looked up under this directory first.
  std::string sysroot{};
  /// Searched after all that the loader searches.
  std::vector<std::string> fallback_directories{};
};

/// Appends to `files` the libraries that they load, and returns what would stop them from loading. LD_LIBRARY_PATH,
/// LD_PRELOAD and PATH are those of `host` where it sets them, and otherwise those of this process.
[[nodiscard]] CUDAFIT_API finding_list resolve_dependencies(std::vector<binary>& files, const machine& host,
                                                            const policy& check_policy = {},
                                                            const resolver_options& settings = {});

/// Adds the findings of `resolve_dependencies` to the report on the same files. An error fails it and comes first, and
/// an unconfirmed warning makes it `uncertain`.
CUDAFIT_API void add_load_findings(report& output, finding_list load_findings, const machine& host,
                                   const policy& check_policy = {});

/// Judges the files at `paths`, and the libraries that they load, on `host`.
[[nodiscard]] CUDAFIT_API report check_files(const std::vector<std::string>& paths, const machine& host,
                                             const policy& check_policy = {}, const resolver_options& settings = {});

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/dependencies.hpp"
#endif
