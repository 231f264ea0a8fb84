// What device code is built for, and the one rule for where it runs.
#pragma once

#include "capability.hpp"
#include "feature.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// `tile` is Tile IR, and `other` an entry kind that is listed but not judged.
#define CUDAFIT_CODE_KINDS(X) X(sass, "sm_") X(ptx, "compute_") X(lto, "lto_") X(tile, "tile_") X(other, "other_")
CUDAFIT_LABELED_ENUM(code_kind, get_target_prefix, CUDAFIT_CODE_KINDS);

/// No suffix, `f` or `a`, in the order in which the driver prefers them.
#define CUDAFIT_TARGET_SUFFIXES(X) X(none, "") X(family, "f") X(specific, "a")
CUDAFIT_LABELED_ENUM(target_suffix, get_suffix_letter, CUDAFIT_TARGET_SUFFIXES);

namespace detail CUDAFIT_HIDDEN {
/// Not constexpr, so that a misspelled target in a constant expression stops the build with this name.
CUDAFIT_HD inline void a_target_is_spelled_like_sm_86_or_compute_90a() noexcept {}
}  // namespace detail CUDAFIT_HIDDEN

/// A compiler target: sm_86, sm_90a, compute_100f, lto_80. The default value stands for "none".
struct target {
  code_kind kind = code_kind::sass;
  target_suffix suffix = target_suffix::none;
  capability compute;
  unsigned excluded_features = 0;  ///< a bit for each `feature`; see `limit_features_to`. Comparisons ignore it

  constexpr target() noexcept = default;
  CUDAFIT_HD constexpr target(code_kind code, capability built, target_suffix letter = target_suffix::none) noexcept
      : kind(code), suffix(letter), compute(built) {}
  CUDAFIT_HD constexpr explicit target(const char* name) noexcept : target(parse(name)) {
    if (!is_known()) detail::a_target_is_spelled_like_sm_86_or_compute_90a();
  }

  /// The target of that name, or none.
  CUDAFIT_HD static constexpr target parse(const char* name) noexcept {
    for (int kind = 0; kind < static_cast<int>(code_kind::tile); ++kind) {
      const char* prefix = get_target_prefix(static_cast<code_kind>(kind));
      const char* rest = name;
      for (; *prefix != 0 && *prefix == *rest; ++prefix) ++rest;
      if (*prefix != 0) continue;
      int number = 0;
      for (; *rest >= '0' && *rest <= '9' && number < 100; ++rest) number = number * 10 + (*rest - '0');
      const auto letter = static_cast<target_suffix>(*rest == 'a' ? 2 : *rest == 'f' ? 1 : 0);
      if (letter != target_suffix::none) ++rest;
      if (*rest == 0 && number >= 10) return {static_cast<code_kind>(kind), {number / 10, number % 10}, letter};
    }
    return {};
  }

  CUDAFIT_HD constexpr bool is_known() const noexcept { return compute.is_known(); }
  CUDAFIT_HD constexpr target as(code_kind code) const noexcept { return {code, compute, suffix}; }

  /// Whether code built for this target can use a feature. The compiler accepts more than some GPUs speed up.
  CUDAFIT_HD constexpr bool supports(feature which) const noexcept {
    if ((excluded_features >> static_cast<unsigned>(which) & 1U) != 0) return false;
    switch (which) {
      case feature::tensor_int8: return compute >= capability{7, 2};  // NOLINT(bugprone-branch-clone)
      case feature::tensor_fp64: return compute >= capability{8, 0};
      case feature::wgmma: return suffix == target_suffix::specific && cudafit::supports(compute, which);
      case feature::fp4:
      case feature::fp4_mma_sync:
      case feature::tcgen05: return suffix != target_suffix::none && cudafit::supports(compute, which);
      default: return cudafit::supports(compute, which);
    }
  }

  /// This target, supporting only the features that `other` supports too.
  CUDAFIT_HD constexpr target limit_features_to(target other) const noexcept {
    target limited = *this;
    for (int i = 0; i < feature_count; ++i)
      if (!other.supports(static_cast<feature>(i))) limited.excluded_features |= 1U << static_cast<unsigned>(i);
    return limited;
  }

  CUDAFIT_HD friend constexpr bool operator==(target a, target b) noexcept {
    return a.kind == b.kind && a.compute == b.compute && a.suffix == b.suffix;
  }
  CUDAFIT_HD friend constexpr bool operator!=(target a, target b) noexcept { return !(a == b); }
  /// SASS, then PTX, then the rest, each ascending.
  CUDAFIT_HD friend constexpr bool operator<(target a, target b) noexcept {
    if (a.kind != b.kind) return a.kind < b.kind;
    return a.compute != b.compute ? a.compute < b.compute : a.suffix < b.suffix;
  }
  CUDAFIT_HD friend constexpr bool operator>(target a, target b) noexcept { return b < a; }
  CUDAFIT_HD friend constexpr bool operator<=(target a, target b) noexcept { return !(b < a); }
  CUDAFIT_HD friend constexpr bool operator>=(target a, target b) noexcept { return !(a < b); }
};

/// The answer of `runs_on`. It is true for `native` and `jit` alone.
class fit {
 public:
  enum answer : unsigned char { native, jit, uncertain, no };
  CUDAFIT_HD constexpr fit(answer value) noexcept : value_(value) {}
  CUDAFIT_HD constexpr explicit operator bool() const noexcept { return value_ <= jit; }
  CUDAFIT_HD friend constexpr bool operator==(fit a, fit b) noexcept { return a.value_ == b.value_; }
  CUDAFIT_HD friend constexpr bool operator!=(fit a, fit b) noexcept { return a.value_ != b.value_; }

 private:
  answer value_;
};

namespace detail CUDAFIT_HIDDEN {

/// CUDA 12 calls Jetson Thor 10.1, and CUDA 13 calls it 11.0.
CUDAFIT_HD constexpr bool is_thor(capability compute) noexcept {
  return compute == capability{10, 1} || compute == capability{11, 0};
}

/// Whether machine code for `built` runs on another capability: a later revision of its generation, outside Tegra.
CUDAFIT_HD constexpr fit is_binary_compatible(capability built, capability gpu) noexcept {
  if (built.major_version != gpu.major_version || built.minor_version > gpu.minor_version) return fit::no;
  if (!is_listed(built) || !is_listed(gpu)) return fit::native;
  const form_factor from = get_traits(built).form;
  const form_factor to = get_traits(gpu).form;
  if (from == form_factor::unknown || to == form_factor::unknown) return fit::uncertain;
  if (gpu == capability{8, 7}) return fit::uncertain;  // Orin refuses under CUDA 12, and is said to accept from 13.2
  return from == form_factor::tegra || to == form_factor::tegra ? fit::no : fit::native;
}

}  // namespace detail CUDAFIT_HIDDEN

/// Whether code for a target runs on a GPU, given a driver that is new enough.
CUDAFIT_HD constexpr fit runs_on(target code, capability gpu) noexcept {
  if (code.kind == code_kind::tile && gpu < capability{8, 0}) return fit::no;
  if (code.kind >= code_kind::tile) return fit::uncertain;
  if (code.kind == code_kind::lto || !code.is_known()) return fit::no;
  const bool ptx = code.kind == code_kind::ptx;
  if (code.compute == gpu) return ptx ? fit::jit : fit::native;
  if (detail::is_thor(code.compute) && detail::is_thor(gpu))
    return ptx && code.compute < gpu ? fit::jit : fit::uncertain;
  if (code.suffix == target_suffix::specific) return fit::no;
  if (!ptx) return detail::is_binary_compatible(code.compute, gpu);
  if (code.suffix == target_suffix::family) return detail::is_binary_compatible(code.compute, gpu) ? fit::jit : fit::no;
  return code.compute < gpu ? fit::jit : fit::no;
}

/// The first toolkit that can build a target; not known for one outside the table.
CUDAFIT_HD constexpr cuda_version get_first_toolkit(target code) noexcept {
  const cuda_version first = get_traits(code.compute).first_toolkit;
  const cuda_version with_suffix = code.suffix == target_suffix::family ? cuda_version{12, 9} : cuda_version{12, 0};
  return code.suffix != target_suffix::none && first.is_known() && first < with_suffix ? with_suffix : first;
}

/// The target that nvcc builds, as SASS and PTX, when none is named.
CUDAFIT_HD constexpr capability get_default_capability(cuda_version cuda) noexcept {
  if (cuda.major_version >= 13) return {7, 5};
  if (cuda.major_version >= 11) return {5, 2};
  return cuda.major_version >= 9 ? capability{3, 0} : capability{2, 0};
}

CUDAFIT_END_NAMESPACE
