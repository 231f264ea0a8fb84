// Constant tables that host and device code can both read.
#pragma once

#include "config.hpp"

CUDAFIT_BEGIN_DETAIL

/// A constant array that a function can return: device code cannot index a host variable.
template <class Row, int Size>
struct table {
  Row rows[static_cast<unsigned>(Size)];

  CUDAFIT_HD constexpr const Row* begin() const noexcept { return rows; }
  CUDAFIT_HD constexpr const Row* end() const noexcept { return rows + Size; }
  CUDAFIT_HD constexpr const Row& back() const noexcept { return rows[Size - 1]; }
};

template <class Row, unsigned Size>
CUDAFIT_HD constexpr table<Row, static_cast<int>(Size)> make_table(const Row (&rows)[Size]) noexcept {
  table<Row, static_cast<int>(Size)> result{};
  for (unsigned i = 0; i < Size; ++i) result.rows[i] = rows[i];
  return result;
}

CUDAFIT_END_DETAIL

// Names a table: the shared constant on the host, a copy in device code.
#ifdef __CUDA_ARCH__
#define CUDAFIT_TABLE(name) ::cudafit::detail::make_##name()
#else
#define CUDAFIT_TABLE(name) ::cudafit::name
#endif
