// The host compilers that each nvcc accepts, from the checks in its crt/host_config.h and its installation guide.
#pragma once

#include "version.hpp"

CUDAFIT_BEGIN_DETAIL

/// A row holds from its toolkit until the next row's.
struct host_compiler_row {
  cuda_version toolkit;
  int max_gcc;
  int max_clang;
  int min_msvc;  ///< as _MSC_VER
  int max_msvc;
};

// clang-format off
inline constexpr host_compiler_row host_compiler_limits[] = {
    {{9, 0},   6,  3, 1600, 1911},
    {{9, 2},   7,  5, 1600, 1913},
    {{10, 0},  7,  6, 1700, 1919},
    {{10, 1},  8,  8, 1700, 1929},
    {{11, 0},  9,  9, 1700, 1929},
    {{11, 1}, 10, 10, 1700, 1929},
    {{11, 2}, 10, 11, 1910, 1929},
    {{11, 4}, 11, 12, 1910, 1929},
    {{11, 6}, 11, 12, 1910, 1939},
    {{11, 7}, 11, 13, 1910, 1939},
    {{11, 8}, 11, 14, 1910, 1939},
    {{12, 0}, 12, 14, 1910, 1939},
    {{12, 1}, 12, 15, 1910, 1939},
    {{12, 2}, 12, 16, 1910, 1939},
    {{12, 4}, 13, 17, 1910, 1949},
    {{12, 6}, 13, 18, 1910, 1949},
    {{12, 8}, 14, 19, 1910, 1949},
    {{13, 0}, 15, 20, 1920, 1949},
    {{13, 1}, 15, 21, 1920, 1949},
    {{13, 2}, 15, 21, 1920, 1959},
    {{13, 4}, 16, 22, 1920, 1959},
};
// clang-format on

/// Null for a toolkit that is older or newer than the tables.
constexpr const host_compiler_row* find_host_compiler_limits(cuda_version toolkit) noexcept {
  const host_compiler_row* limits = nullptr;
  for (const host_compiler_row& row : host_compiler_limits)
    if (row.toolkit <= toolkit && toolkit <= toolkits.back().cuda) limits = &row;
  return limits;
}

CUDAFIT_END_DETAIL
