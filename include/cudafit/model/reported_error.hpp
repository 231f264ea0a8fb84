// An error as a program or its log stated it, with the facts that the text gives.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../tables/error.hpp"
#include "../tables/symptom.hpp"
#include "../tables/target.hpp"

CUDAFIT_BEGIN_DETAIL

enum class project_id : unsigned char;

CUDAFIT_END_DETAIL

CUDAFIT_BEGIN_NAMESPACE

/// The values in a message. Each is empty or unknown if the message does not state it.
struct log_facts {
  std::string call;  ///< the CUDA function that failed
  std::string name;  ///< a status, or a feature
  std::string path;  ///< the file that needs a library or a symbol
  std::string library;
  std::string symbol;
  std::string version;           ///< of what is installed
  std::string required_version;  ///< of what is needed
  capability gpu;
  capability required_gpu;
  std::vector<target> targets;
  cuda_version toolkit;
  cuda_version required_cuda;
  cuda_version driver_cuda;
  driver_version driver;
  driver_version required_driver;
  ptx_version ptx;
  bytes size;
  bytes limit;
  unsigned context_mask = 0;  ///< a bit for each `log_context`

  [[nodiscard]] bool has_context(detail::log_context context) const noexcept {
    return (context_mask >> static_cast<unsigned>(context) & 1U) != 0;
  }
};

/// An error that a program reported.
struct reported_error {
  cuda_error error = cuda_error::success;  ///< `success` if a library reported something that has no CUDA code
  detail::symptom symptom{};               ///< what a project's own wording denotes, if it says more than `error`
  int old_number = 0;                      ///< the number as given, if it was read by the numbering before CUDA 10.1
  std::optional<detail::project_id> origin{};
  log_facts facts{};
};

CUDAFIT_END_NAMESPACE
