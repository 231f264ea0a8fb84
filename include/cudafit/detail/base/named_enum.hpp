// An enum whose values are printed as their identifiers.
#pragma once

#include <string_view>

#include "config.hpp"

CUDAFIT_BEGIN_DETAIL

/// The item at `index` of "a, b, c"; empty past the end.
constexpr std::string_view get_enum_name(std::string_view names, unsigned index) noexcept {
  std::size_t start = 0;
  for (; index > 0 && start < names.size(); ++start) index -= names[start] == ' ' ? 1U : 0U;
  std::size_t end = start;
  while (end < names.size() && names[end] != ',') ++end;
  return {names.data() + start, end - start};
}

CUDAFIT_END_DETAIL

/// Defines `enum class type` with these enumerators, and `to_string(type)`.
#define CUDAFIT_NAMED_ENUM(type, ...)                                                    \
  enum class type : unsigned char { __VA_ARGS__ };                                       \
  constexpr std::string_view to_string(type value) noexcept {                            \
    return ::cudafit::detail::get_enum_name(#__VA_ARGS__, static_cast<unsigned>(value)); \
  }                                                                                      \
  static_assert(true)
