// A list of compiler targets, and the syntaxes in which build tools take one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../detail/base/named_enum.hpp"
#include "../detail/base/strings.hpp"
#include "../tables/target.hpp"

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_NAMED_ENUM(target_syntax, nvcc, clang, cmake, torch, opencv, kokkos, nccl, xla);

/// The syntax of a tool such as "cmake" or "pytorch", in any case.
inline std::optional<target_syntax> parse_target_syntax(std::string_view name) {
  const std::string lowercase_name = detail::to_lowercase(name);
  if (lowercase_name == "tensorflow" || lowercase_name == "tf" || lowercase_name == "jax") return target_syntax::xla;
  if (lowercase_name == "pytorch") return target_syntax::torch;
  for (int i = 0; i <= static_cast<int>(target_syntax::xla); ++i)
    if (to_string(static_cast<target_syntax>(i)) == lowercase_name) return static_cast<target_syntax>(i);
  return std::nullopt;
}

/// The result of `parse_targets`.
struct target_list {
  std::vector<target> targets;  ///< SASS, then PTX, each ascending
  std::string error_message;    ///< why the text could not be parsed; empty on success
};

/// The result of `format_targets`.
struct formatted_targets {
  std::string text;
  std::string error_message;  ///< why the tool cannot express the list; empty on success
};

CUDAFIT_END_NAMESPACE

CUDAFIT_BEGIN_DETAIL

constexpr bool has_valid_suffix(target code) noexcept {
  return code.suffix == target_suffix::none ||
         code.compute.major_version >= (code.suffix == target_suffix::family ? 10 : 9);
}

inline constexpr const char* invalid_suffix_reason =
    "does not exist: a targets begin with 90a, and f targets with 100f";

CUDAFIT_END_DETAIL
