// The architectures that a .cu file is being compiled for, and compile-time checks against them. It includes no
// standard header, and works under nvcc, clang and NVRTC.
//
// These are macros because the architectures differ between translation units: an inline function that read them
// would give one file another's answer. A host pass sees capabilities only, so it refuses only what no suffix could
// allow; the device passes see the suffix. Outside a CUDA compilation the checks pass.
#pragma once

#include "launch_limits.hpp"
#include "tables/compiler_macros.hpp"
#include "tables/target.hpp"

/// The targets of this translation unit, as a constexpr `compiled_targets`. It is empty outside a CUDA compilation, and
/// in the host pass of clang, which does not define `__CUDA_ARCH_LIST__`.
#define CUDAFIT_COMPILED_TARGETS (::cudafit::detail::make_compiled_targets<CUDAFIT_ARCH_LIST>())

/// The target of the current device pass, with its suffix. It is unknown in a host pass.
#define CUDAFIT_DEVICE_TARGET (::cudafit::detail::make_target(CUDAFIT_ARCH * 10, CUDAFIT_PASS_SUFFIX))

/// Whether the current device pass can use a feature, in `#if` or `if constexpr`: `CUDAFIT_HAS_FEATURE(wgmma)`. It is
/// false in a host pass. A name that is no feature does not compile.
#define CUDAFIT_HAS_FEATURE(name) CUDAFIT_FEATURE_##name()

/// Every architecture can use a feature: `CUDAFIT_STATIC_REQUIRE(cudafit::feature::bf16);`
#define CUDAFIT_STATIC_REQUIRE(...) CUDAFIT_STATIC_CHECK(void, #__VA_ARGS__, CUDAFIT_SUFFIX_TEXT, __VA_ARGS__)

/// The same inside a template, but only if it is instantiated. `parameter` is one of its type or value parameters:
/// `CUDAFIT_STATIC_REQUIRE_DEPENDENT(T, cudafit::feature::fp8);`
#define CUDAFIT_STATIC_REQUIRE_DEPENDENT(parameter, ...) \
  CUDAFIT_STATIC_CHECK(parameter, #__VA_ARGS__, CUDAFIT_SUFFIX_TEXT, __VA_ARGS__)

/// Every architecture is at least this one: `CUDAFIT_STATIC_REQUIRE_CAPABILITY(8, 0);`
#define CUDAFIT_STATIC_REQUIRE_CAPABILITY(major_version, minor_version)                               \
  CUDAFIT_STATIC_CHECK(void, "compute capability " #major_version "." #minor_version " or newer", "", \
                       ::cudafit::capability{major_version, minor_version})

/// Every architecture can grant a block this many bytes of shared memory, with the opt-in.
#define CUDAFIT_STATIC_REQUIRE_SHARED_MEMORY(...)                                                \
  CUDAFIT_STATIC_CHECK(void, CUDAFIT_QUOTE(__VA_ARGS__) " bytes of shared memory per block", "", \
                       ::cudafit::launch_config{{}, {}, {__VA_ARGS__}})

/// Every architecture accepts a launch: `CUDAFIT_STATIC_REQUIRE_LAUNCH({128, 128}, {32, 8});`
/// The arguments are those of a `launch_config`: grid, block, dynamic shared memory (opted in), cluster.
#define CUDAFIT_STATIC_REQUIRE_LAUNCH(...)                                                                            \
  CUDAFIT_STATIC_CHECK(void, "a GPU that accepts the launch " CUDAFIT_QUOTE(__VA_ARGS__), ", whose limits it breaks", \
                       ::cudafit::launch_config{__VA_ARGS__})

CUDAFIT_BEGIN_NAMESPACE

/// Virtual architectures in ascending order. The preprocessor shows neither their suffixes nor which have PTX.
template <int Size>
struct compiled_targets {
  target targets[static_cast<unsigned>(Size) + 1];  ///< one more, because an array cannot be empty

  CUDAFIT_HD constexpr const target* begin() const noexcept { return targets; }
  CUDAFIT_HD constexpr const target* end() const noexcept { return targets + Size; }
  CUDAFIT_HD constexpr int size() const noexcept { return Size; }

  /// The highest target that is not above `gpu`, which is the one that runs unless the driver cannot load it: one
  /// with an `a` or `f` suffix, or with no PTX, on a later GPU. Unknown if every target is above `gpu`.
  [[nodiscard]] CUDAFIT_HD constexpr target select(capability gpu) const noexcept {
    target selected;
    for (const target& candidate : *this)
      if (candidate.compute <= gpu) selected = candidate;
    return selected;
  }
};

CUDAFIT_END_NAMESPACE
CUDAFIT_BEGIN_DETAIL

/// `architecture` is a value of `__CUDA_ARCH__`.
CUDAFIT_HD constexpr target make_target(int architecture, target_suffix suffix = target_suffix::none) noexcept {
  return architecture == 0 ? target{} : target{code_kind::ptx, {architecture / 100, architecture / 10 % 10}, suffix};
}

template <int... Architectures>
CUDAFIT_HD constexpr compiled_targets<static_cast<int>(sizeof...(Architectures))> make_compiled_targets() noexcept {
  return {{make_target(Architectures)..., target{}}};
}

CUDAFIT_HD constexpr bool satisfies(target code, feature required) noexcept { return code.supports(required); }
CUDAFIT_HD constexpr bool satisfies(target code, capability minimum) noexcept { return code.compute >= minimum; }
CUDAFIT_HD constexpr bool satisfies(target code, const launch_config& launch) noexcept {
  kernel_traits kernel;
  kernel.opt_in = launch.dynamic_shared;
  return static_cast<bool>(launch_limits{code.compute, kernel}.check(launch));
}

template <int... Architectures, class Requirement>
CUDAFIT_HD constexpr bool all_satisfy(target_suffix suffix, const Requirement& requirement) noexcept {
  return ((Architectures == 0 || satisfies(make_target(Architectures, suffix), requirement)) && ...);
}

/// Defers a static assertion until the template that has `Parameter` is instantiated.
template <class Parameter>
CUDAFIT_HD constexpr bool make_dependent(bool condition) noexcept {
  return condition;
}
template <auto Parameter>
CUDAFIT_HD constexpr bool make_dependent(bool condition) noexcept {
  return condition;
}

CUDAFIT_END_DETAIL

#define CUDAFIT_QUOTE_EXPANDED(...) #__VA_ARGS__
#define CUDAFIT_QUOTE(...) CUDAFIT_QUOTE_EXPANDED(__VA_ARGS__)
#define CUDAFIT_STATIC_CHECK(parameter, description, remark, ...)                                          \
  static_assert(::cudafit::detail::make_dependent<parameter>(                                              \
                    ::cudafit::detail::all_satisfy<CUDAFIT_PASS_ARCHS>(CUDAFIT_PASS_SUFFIX, __VA_ARGS__)), \
                "cudafit: this code needs " description                                                    \
                ", but it is being built for __CUDA_ARCH__ " CUDAFIT_QUOTE(CUDAFIT_PASS_ARCHS) remark)
