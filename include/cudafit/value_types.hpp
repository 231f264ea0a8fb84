// `std::hash`, `operator<<` and, from C++20, `std::formatter` for the value types. It is a header of its own because
// <format> is slow to compile. The text is that of `to_string`.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "launch_limits.hpp"
#include "model/finding.hpp"
#include "model/to_string.hpp"

#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>
#endif

CUDAFIT_BEGIN_DETAIL

template <class Value, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<Value, Candidates> || ...);

template <class Value>
inline constexpr bool is_printable =
    is_one_of<Value, capability, cuda_version, ptx_version, driver_version, target, extent, bytes, architecture,
              feature, occupancy_limit, verdict, severity, finding_code>;

template <class Value>
std::string format_value(const Value& value) {
  if constexpr (is_one_of<Value, architecture, feature>)
    return name_of(value);
  else
    return std::string(to_string(value));
}

template <class... Numbers>
constexpr std::size_t hash_numbers(Numbers... numbers) noexcept {
  unsigned long long hash = 0;
  ((hash = (hash ^ hash >> 32U ^ static_cast<unsigned long long>(numbers)) * 0x9e3779b97f4a7c15ULL), ...);
  return static_cast<std::size_t>(hash ^ hash >> 32U);
}

CUDAFIT_END_DETAIL
CUDAFIT_BEGIN_NAMESPACE

template <class Traits, class Value, class = std::enable_if_t<detail::is_printable<Value>>>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const Value& value) {
  return stream << detail::format_value(value);
}

CUDAFIT_END_NAMESPACE

// NOLINTBEGIN(bugprone-std-namespace-modification): the standard allows these specializations
namespace std {

template <class Kind>
struct hash<cudafit::version<Kind>> {
  size_t operator()(cudafit::version<Kind> value) const noexcept {
    return cudafit::detail::hash_numbers(value.major_version, value.minor_version);
  }
};

/// Only the branch, because 535 equals 535.183.01.
template <>
struct hash<cudafit::driver_version> {
  size_t operator()(cudafit::driver_version value) const noexcept {
    return cudafit::detail::hash_numbers(value.branch);
  }
};

template <>
struct hash<cudafit::target> {
  size_t operator()(cudafit::target value) const noexcept {
    return cudafit::detail::hash_numbers(value.kind, value.suffix, value.compute.major_version,
                                         value.compute.minor_version);
  }
};

template <>
struct hash<cudafit::extent> {
  size_t operator()(cudafit::extent value) const noexcept {
    return cudafit::detail::hash_numbers(value.x, value.y, value.z);
  }
};

template <>
struct hash<cudafit::bytes> {
  size_t operator()(cudafit::bytes value) const noexcept { return cudafit::detail::hash_numbers(value.count); }
};

#ifdef __cpp_lib_format
/// Takes the format specification of a string: `{:>8}`.
template <class Value>
  requires cudafit::detail::is_printable<Value>
struct formatter<Value, char> : formatter<string_view, char> {
  template <class Context>
  auto format(const Value& value, Context& context) const {
    return formatter<string_view, char>::format(cudafit::detail::format_value(value), context);
  }
};
#endif

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
