// The GPUs that CUDA sees. device.hpp defines `device`; a launch check only passes one on, and spares its compile time.
#pragma once

#include <cstddef>

#include "../detail/base/config.hpp"

CUDAFIT_BEGIN_NAMESPACE

class device;

namespace detail CUDAFIT_HIDDEN {
struct device_builder;
CUDAFIT_API int get_ordinal(const device& gpu) noexcept;
}  // namespace detail CUDAFIT_HIDDEN

/// The visible GPUs, in CUDA's order.
class device_list {
 public:
  const device* begin() const noexcept { return begin_; }
  const device* end() const noexcept { return end_; }
  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  /// Past the end, a device with no capability, whose launch checks fail and say why.
  const device& operator[](std::size_t ordinal) const noexcept {
    return *(ordinal < size_ ? by_ordinal_[ordinal] : &get_placeholder());
  }

 private:
  friend struct detail::device_builder;
  CUDAFIT_API static const device& get_placeholder() noexcept;

  const device* begin_ = nullptr;
  const device* end_ = nullptr;
  const device* const* by_ordinal_ = nullptr;  // an array of an incomplete type cannot be indexed
  std::size_t size_ = 0;
};

/// The GPUs that CUDA sees. Empty if there is no driver or CUDA does not start; `check()` tells why.
[[nodiscard]] CUDAFIT_API const device_list& devices();

/// The device of the calling thread's context, or else device 0, as cudaGetDevice gives it.
[[nodiscard]] CUDAFIT_API const device& get_current_device();

CUDAFIT_END_NAMESPACE
