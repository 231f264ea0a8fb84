// The exception of a failed check.
#pragma once

#include <exception>

#include "../detail/base/config.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// Thrown by `throw_if_failed` and `CUDAFIT_CHECK_OR_THROW`. `what()` is the report's text.
class check_failed : public std::exception {
 public:
  explicit check_failed(const char* text) : text_(copy_text(text)) {}
  check_failed(const check_failed& other) : check_failed(other.text_) {}
  check_failed& operator=(const check_failed& other) {
    if (this != &other) {
      const char* const copy = copy_text(other.text_);
      delete[] text_;
      text_ = copy;
    }
    return *this;
  }
  ~check_failed() override { delete[] text_; }

  const char* what() const noexcept override { return text_; }

 private:
  // Not a std::string, whose header would be most of the compile time of error_check.hpp.
  CUDAFIT_API static const char* copy_text(const char* text);

  const char* text_;
};

namespace detail CUDAFIT_HIDDEN {

[[noreturn]] CUDAFIT_API void print_and_exit(const char* text);

/// Throws `failure`. Without exceptions, prints it and exits with status 1.
template <bool HasExceptions>
[[noreturn]] void raise_failure(const check_failed& failure) {
#if CUDAFIT_HAS_EXCEPTIONS
  throw check_failed(failure);
#else
  print_and_exit(failure.what());
#endif
}

}  // namespace detail CUDAFIT_HIDDEN

CUDAFIT_END_NAMESPACE
