// The kernels of NVIDIA's libraries, for a program that links them statically or instantiates their templates.
#pragma once

#include "../detail/base/paths.hpp"

CUDAFIT_BEGIN_DETAIL

/// Whether a demangled name is in one of their namespaces, or is one of the stubs that CUDA 13 has outside them.
inline bool is_library_kernel(std::string_view name) {
  return matches_any_glob(
      "cub::* thrust::* cublas*::* cask_*::* cudnn*::* cusolver*::* cusparse::* nccl*Kernel_* "
      "batch_gemm_kernel1x1_core "
      "batch_gemm_kernel_64addr tr?m_left_kernel* tr?m_right_kernel* cuds_symv_* conjugate_val* sytd2_diagonal_real "
      "convert_sp2v*_kernel sm*_xmma_* RNN_persist_* RNN_blockPersist_* ampere_lstm_* volta_lstm_*",
      substring_before(name, "<("));
}

CUDAFIT_END_DETAIL
