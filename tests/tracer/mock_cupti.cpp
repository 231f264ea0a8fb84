// Stands in for libcupti: one subscriber, and callbacks only where they were enabled.
#include <atomic>

#include "mock_cuda.hpp"

namespace {
std::atomic<cuda_abi::callback_function> subscriber_callback;
std::atomic<bool> enabled[3][1024];
}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int cuptiSubscribe(void** subscriber, cuda_abi::callback_function callback, void* /*user_data*/) {
  if (subscriber_callback != nullptr) return cuda_abi::cupti_multiple_subscribers;
  subscriber_callback = callback;
  *subscriber = &subscriber_callback;
  return 0;
}

extern "C" int cuptiUnsubscribe(void* /*subscriber*/) {
  subscriber_callback = nullptr;
  for (auto& domain : enabled)
    for (auto& flag : domain) flag = false;
  return 0;
}

extern "C" int cuptiEnableCallback(unsigned enable, void* /*subscriber*/, unsigned domain, unsigned id) {
  enabled[domain][id] = enable != 0;
  return 0;
}
// NOLINTEND(readability-identifier-naming)

extern "C" void dispatch_callback(cuda_abi::domain domain, unsigned id, const cuda_abi::callback_data* data) {
  if (enabled[static_cast<unsigned>(domain)][id]) subscriber_callback.load()(nullptr, domain, id, data);
}
