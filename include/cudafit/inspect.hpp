// The inventory of a file's device code. The file is only read: never loaded, mapped or run.
#pragma once

#include <cstddef>
#include <string>

#include "model/binary.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The device code of the file at `path`. On failure `error` has the cause, and no other field is valid.
[[nodiscard]] CUDAFIT_API binary inspect_file(const std::string& path);

/// The same for a file or an image in memory. `name` stands for it in reports.
[[nodiscard]] CUDAFIT_API binary inspect_bytes(const void* data, std::size_t size, std::string name = "the image");

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/inspect.hpp"
#endif
