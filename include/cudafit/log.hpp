// From the text of a log to the causes of its errors. cudafit.hpp does not include this header.
#pragma once

#include <string_view>
#include <vector>

#include "judge.hpp"
#include "model/reported_error.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// The distinct errors in a text: an error's number, name or message, or a whole log. Root causes come first, then the
/// others in their order, then harmless messages. `toolkit`, if known, decides how old numbers are read.
[[nodiscard]] CUDAFIT_API std::vector<reported_error> find_errors(std::string_view text, cuda_version toolkit = {});

/// The causes of what `find_errors` found, likeliest first. `evidence` is the report of `judge` on `host`. The report
/// passes if every message is harmless.
[[nodiscard]] CUDAFIT_API report explain_log(const std::vector<reported_error>& reported, const machine& host,
                                             const report& evidence);

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/log.hpp"
#endif
