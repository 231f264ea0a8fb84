// An enum and the labels of its values from one table, with no standard header.
#pragma once

#include "config.hpp"

#define CUDAFIT_ENUMERATOR(name, label) name,
#define CUDAFIT_ENUMERATOR_LABEL(name, label) label,

/// `ROWS(X)` calls `X(enumerator, "label")` for each value. `function` returns the label, or "" for any other value.
#define CUDAFIT_LABELED_ENUM(type, function, ROWS)                                                               \
  enum class type : unsigned char { ROWS(CUDAFIT_ENUMERATOR) };                                                  \
  CUDAFIT_HD constexpr const char* function(type value) noexcept {                                               \
    const char* const labels[] = {ROWS(CUDAFIT_ENUMERATOR_LABEL)};                                               \
    return static_cast<unsigned>(value) < sizeof labels / sizeof *labels ? labels[static_cast<int>(value)] : ""; \
  }                                                                                                              \
  static_assert(true)
