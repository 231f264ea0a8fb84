// From an error code to its cause on this machine.
#pragma once

#include <string_view>
#include <type_traits>

#include "check.hpp"
#include "model/cuda_result.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The causes of an error that this process got, from its own modules and this machine. It passes only for success.
[[nodiscard]] CUDAFIT_API report explain(cuda_error error, const options& settings = {});

/// The same for an error number.
inline report explain(int error, const options& settings = {}) {
  return explain(static_cast<cuda_error>(error), settings);
}
report explain(bool, const options& = {}) = delete;

/// The same, with the causes ordered by the CUDA function that `expression` names: error 1 from cudaMemcpy is not a
/// problem of a launch.
[[nodiscard]] CUDAFIT_API report explain_call(cuda_error error, std::string_view expression,
                                              const options& settings = {});

/// The same for any machine. `evidence` is the report of `judge` on `host`.
[[nodiscard]] CUDAFIT_API report explain_call(cuda_error error, std::string_view expression, const machine& host,
                                              const report& evidence);

/// `explain` for a `cudaError_t` or a `CUresult`.
template <class Result, class = std::enable_if_t<std::is_enum_v<Result>>>
report explain(Result result, const options& settings = {}) {
  return explain(detail::to_cuda_error(result), settings);
}

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/explain.hpp"
#endif
