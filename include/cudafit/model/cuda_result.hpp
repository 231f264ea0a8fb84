// The toolkit's result types as `cuda_error`.
#pragma once

#include "../tables/error.hpp"

CUDAFIT_BEGIN_DETAIL

// cudaError_t and CUresult are recognised by the functions that take them, with no toolkit header here.
template <class Result>
constexpr auto is_cuda_result(int) -> decltype(cudaGetErrorName(Result{}), true) {
  return true;
}
template <class Result>
constexpr auto is_cuda_result(long) -> decltype(cuGetErrorName(Result{}, nullptr), true) {
  return true;
}
template <class Result>
constexpr bool is_cuda_result(...) {
  return false;
}

constexpr cuda_error to_cuda_error(cuda_error error) noexcept { return error; }

template <class Result>
constexpr cuda_error to_cuda_error(Result result) noexcept {
  static_assert(
      is_cuda_result<Result>(0),
      "cudafit explains cudaError_t and CUresult; a bool, an int or another library's status is not a CUDA error");
  return static_cast<cuda_error>(result);
}

CUDAFIT_END_DETAIL
