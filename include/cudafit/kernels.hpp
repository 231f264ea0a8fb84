// The kernels of a file, with their resources and occupancy. It needs no GPU, and the file is only read.
#pragma once

#include <cstddef>
#include <string>

#include "model/kernel_list.hpp"
#include "report.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The kernels of an executable, library, object, fatbin, cubin or PTX file.
CUDAFIT_API kernel_list list_kernels(const std::string& path, const kernel_query& query = {});

/// The same for a file or an image in memory, such as the output of NVRTC.
CUDAFIT_API kernel_list list_kernels(const void* data, std::size_t size, const kernel_query& query = {});

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/kernels.hpp"
#endif
