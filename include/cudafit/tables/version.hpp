// Version numbers as distinct types, and which toolkit, PTX version and driver go together.
#pragma once

#include "../detail/base/labeled_enum.hpp"
#include "../detail/base/table.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// A two-part number. `Kind` keeps a capability from passing for a toolkit. 0.0 stands for "not known".
template <class Kind>
struct version {
  int major_version = 0;
  int minor_version = 0;

  CUDAFIT_HD constexpr bool is_known() const noexcept { return major_version != 0; }

  CUDAFIT_HD friend constexpr bool operator==(version a, version b) noexcept {
    return a.major_version == b.major_version && a.minor_version == b.minor_version;
  }
  CUDAFIT_HD friend constexpr bool operator<(version a, version b) noexcept {
    return a.major_version != b.major_version ? a.major_version < b.major_version : a.minor_version < b.minor_version;
  }
  CUDAFIT_HD friend constexpr bool operator!=(version a, version b) noexcept { return !(a == b); }
  CUDAFIT_HD friend constexpr bool operator>(version a, version b) noexcept { return b < a; }
  CUDAFIT_HD friend constexpr bool operator<=(version a, version b) noexcept { return !(b < a); }
  CUDAFIT_HD friend constexpr bool operator>=(version a, version b) noexcept { return !(a < b); }
};

/// A compute capability, such as {8, 6}.
using capability = version<struct capability_kind>;
/// A toolkit's or runtime's version, or the newest that a driver supports, such as {12, 4}.
using cuda_version = version<struct cuda_kind>;
/// A PTX ISA version, such as {8, 4}.
using ptx_version = version<struct ptx_kind>;

/// 86 for capability 8.6, as in sm_86.
CUDAFIT_HD constexpr int get_capability_number(capability value) noexcept {
  return value.major_version * 10 + value.minor_version;
}

/// A driver release, such as 535.183.01. Parts that were not given are -1.
struct driver_version {
  int branch = 0;
  int update = -1;
  int patch = -1;

  CUDAFIT_HD constexpr bool is_known() const noexcept { return branch != 0; }

  /// Compares only the parts that both have, so "535" is neither older nor newer than 535.183.01.
  CUDAFIT_HD friend constexpr bool operator<(driver_version a, driver_version b) noexcept {
    if (a.branch != b.branch) return a.branch < b.branch;
    if (a.update != b.update) return a.update >= 0 && a.update < b.update;
    return a.patch >= 0 && a.patch < b.patch;
  }
  CUDAFIT_HD friend constexpr bool operator==(driver_version a, driver_version b) noexcept {
    return !(a < b) && !(b < a);
  }
  CUDAFIT_HD friend constexpr bool operator!=(driver_version a, driver_version b) noexcept { return !(a == b); }
  CUDAFIT_HD friend constexpr bool operator>(driver_version a, driver_version b) noexcept { return b < a; }
  CUDAFIT_HD friend constexpr bool operator<=(driver_version a, driver_version b) noexcept { return !(b < a); }
  CUDAFIT_HD friend constexpr bool operator>=(driver_version a, driver_version b) noexcept { return !(a < b); }
};

/// `linux` is a macro in GNU dialects, hence `gnu_linux`.
#define CUDAFIT_OPERATING_SYSTEMS(X) \
  X(unknown, "unknown") X(gnu_linux, "linux") X(windows, "windows") X(wsl, "wsl") X(tegra, "tegra") X(macos, "macos")
CUDAFIT_LABELED_ENUM(operating_system, to_string, CUDAFIT_OPERATING_SYSTEMS);

/// A toolkit release, the PTX that it writes and the drivers that it came with.
struct toolkit {
  cuda_version cuda;
  ptx_version ptx;
  driver_version linux_driver;
  driver_version windows_driver;
};

namespace detail CUDAFIT_HIDDEN {
CUDAFIT_HD constexpr auto make_toolkits() noexcept {
  // clang-format off
  const toolkit rows[] = {
      {{6, 5},  {4, 1}, {340},         {340}},
      {{7, 0},  {4, 2}, {346, 46},     {347, 62}},
      {{7, 5},  {4, 3}, {352, 31},     {353, 66}},
      {{8, 0},  {5, 0}, {367, 48},     {369, 30}},
      {{9, 0},  {6, 0}, {384, 81},     {385, 54}},
      {{9, 1},  {6, 1}, {387, 26},     {388, 19}},
      {{9, 2},  {6, 2}, {396, 26},     {397, 44}},
      {{10, 0}, {6, 3}, {410, 48},     {411, 31}},
      {{10, 1}, {6, 4}, {418, 39},     {418, 96}},
      {{10, 2}, {6, 5}, {440, 33},     {441, 22}},
      {{11, 0}, {7, 0}, {450, 36, 6},  {451, 22}},
      {{11, 1}, {7, 1}, {455, 23},     {456, 38}},
      {{11, 2}, {7, 2}, {460, 27, 3},  {460, 82}},
      {{11, 3}, {7, 3}, {465, 19, 1},  {465, 89}},
      {{11, 4}, {7, 4}, {470, 42, 1},  {471, 11}},
      {{11, 5}, {7, 5}, {495, 29, 5},  {496, 4}},
      {{11, 6}, {7, 6}, {510, 39, 1},  {511, 23}},
      {{11, 7}, {7, 7}, {515, 43, 4},  {516, 1}},
      {{11, 8}, {7, 8}, {520, 61, 5},  {520, 6}},
      {{12, 0}, {8, 0}, {525, 60, 13}, {527, 41}},
      {{12, 1}, {8, 1}, {530, 30, 2},  {531, 14}},
      {{12, 2}, {8, 2}, {535, 54, 3},  {536, 25}},
      {{12, 3}, {8, 3}, {545, 23, 6},  {545, 84}},
      {{12, 4}, {8, 4}, {550, 54, 14}, {551, 61}},
      {{12, 5}, {8, 5}, {555, 42, 2},  {555, 85}},
      {{12, 6}, {8, 5}, {560, 28, 3},  {560, 76}},
      {{12, 7}, {8, 6}, {565},         {565}},  // drivers only; no toolkit was published
      {{12, 8}, {8, 7}, {570, 26},     {570, 65}},
      {{12, 9}, {8, 8}, {575, 51, 3},  {576, 2}},
      {{13, 0}, {9, 0}, {580, 65, 6},  {580}},
      {{13, 1}, {9, 1}, {590, 44, 1},  {590}},
      {{13, 2}, {9, 2}, {595, 45, 4},  {595}},
      {{13, 3}, {9, 3}, {610, 43, 2},  {610}},
      {{13, 4}, {9, 4}, {615},         {615}},
      {{13, 5}, {9, 5}, {620},         {620}},
  };
  // clang-format on
  return make_table(rows);
}

/// CUDA 11.0 came with PTX 7.0, 12.0 with 8.0 and 13.0 with 9.0; later versions are taken to keep the step.
inline constexpr int ptx_major_offset = 4;
}  // namespace detail CUDAFIT_HIDDEN

/// Every toolkit from 6.5 on, oldest first.
CUDAFIT_HIDDEN inline constexpr auto toolkits = detail::make_toolkits();

/// The newest PTX that a toolkit writes and that a driver of this CUDA version compiles.
CUDAFIT_HD constexpr ptx_version get_max_ptx_version(cuda_version cuda) noexcept {
  if (cuda > CUDAFIT_TABLE(toolkits).back().cuda)
    return {cuda.major_version - detail::ptx_major_offset, cuda.minor_version};
  ptx_version newest{};
  for (const toolkit& row : CUDAFIT_TABLE(toolkits))
    if (row.cuda <= cuda) newest = row.ptx;
  return newest;
}

/// The oldest CUDA version that compiles this PTX.
CUDAFIT_HD constexpr cuda_version get_min_cuda_version(ptx_version ptx) noexcept {
  for (const toolkit& row : CUDAFIT_TABLE(toolkits))
    if (row.ptx >= ptx) return row.cuda;
  return {ptx.major_version + detail::ptx_major_offset, ptx.minor_version};
}

/// The CUDA version of a desktop or server driver; for one newer than the table, a lower bound. Not for Jetson.
CUDAFIT_HD constexpr cuda_version get_cuda_version(driver_version driver) noexcept {
  cuda_version newest{};
  for (const toolkit& row : CUDAFIT_TABLE(toolkits))
    if (row.linux_driver.branch <= driver.branch) newest = row.cuda;
  return newest;
}

/// The first driver with all of this CUDA version, its PTX compiler included. Not known beyond the table.
CUDAFIT_HD constexpr driver_version get_min_driver_version(cuda_version cuda, operating_system os = {}) noexcept {
  const bool windows = os == operating_system::windows || os == operating_system::wsl;
  for (const toolkit& row : CUDAFIT_TABLE(toolkits))
    if (row.cuda >= cuda) return windows ? row.windows_driver : row.linux_driver;
  return {};
}

/// The oldest CUDA version of a driver on which this runtime starts: from 11 on, any of its own generation.
CUDAFIT_HD constexpr cuda_version get_min_driver_cuda_version(cuda_version runtime) noexcept {
  return runtime.major_version >= 11 ? cuda_version{runtime.major_version, 0} : runtime;
}

/// The oldest driver on which this runtime starts.
CUDAFIT_HD constexpr driver_version get_min_driver_for_runtime(cuda_version runtime,
                                                               operating_system os = {}) noexcept {
  const bool windows = os == operating_system::windows || os == operating_system::wsl;
  if (runtime.major_version == 11 && runtime.minor_version > 0)
    return windows ? driver_version{452, 39} : driver_version{450, 80, 2};
  return get_min_driver_version(get_min_driver_cuda_version(runtime), os);
}

CUDAFIT_END_NAMESPACE
