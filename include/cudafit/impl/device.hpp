#pragma once

#include <cstring>

#include "../detail/driver/cuda.hpp"
#include "../detail/driver/nvml.hpp"
#include "../device.hpp"
#include "../tables/chip_features.hpp"

CUDAFIT_BEGIN_NAMESPACE

namespace detail CUDAFIT_HIDDEN {

struct device_builder {
  static int get_handle(const device& gpu) noexcept { return gpu.handle_; }

  template <std::size_t Size>
  static void copy_text(char (&destination)[Size], const char (&source)[Size]) noexcept {
    std::memcpy(destination, source, Size);
  }

  /// Stores the fixed values that `read(id, value)` can give, and what follows from them.
  template <class Read>
  static void fill(device& gpu, int ordinal, bytes memory, Read read) noexcept {
    gpu.ordinal_ = ordinal;
    gpu.memory_ = memory;
    for (int id = 1; id <= last_attribute; ++id) {
      gpu.known_[id] = !is_volatile_attribute(id) && read(id, gpu.values_[id]);
      if (!gpu.known_[id]) gpu.values_[id] = 0;
    }
    copy_text(gpu.pci_address_, pci_text(static_cast<unsigned>(gpu.get<attr::pci_domain_id>()),
                                         static_cast<unsigned>(gpu.get<attr::pci_bus_id>()),
                                         static_cast<unsigned>(gpu.get<attr::pci_device_id>()))
                                    .text);
    for (int i = 0; i < feature_count; ++i)
      if (chip_supports(gpu.capability(), gpu.get<attr::gpu_pci_device_id>().device, gpu.name(),
                        static_cast<feature>(i)))
        gpu.features_ |= 1U << static_cast<unsigned>(i);
    if (!gpu.try_get<attr::cooperative_launch>().value_or(true))
      gpu.features_ &= ~(1U << static_cast<unsigned>(feature::cooperative_launch));
  }

  static void identify(device& gpu, int ordinal, const char* name, const raw_uuid& uuid) noexcept {
    static_cast<void>(std::snprintf(gpu.name_, sizeof gpu.name_, "%s", name));
    copy_text(gpu.uuid_, uuid_text{uuid}.text);
    gpu.handle_ = get_cuda_api().get_handle(ordinal);
  }

  CUDAFIT_COLD static device_list enumerate() {
    const cuda_api& api = get_cuda_api();
    int count = 0;
    if (!try_call(api.init, 0U) || !try_call(api.device_count, &count) || count <= 0) return {};
    device_list list;
    list.size_ = static_cast<std::size_t>(count);
    auto* const gpus = new device[list.size_];  // kept to the end, so that destructors of globals can query too
    auto* const by_ordinal = new const device*[list.size_];
    list.begin_ = gpus;
    list.end_ = gpus + count;
    list.by_ordinal_ = by_ordinal;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      device& gpu = gpus[ordinal];
      by_ordinal[ordinal] = &gpu;
      const int handle = gpu.handle_ = api.get_handle(ordinal);
      std::size_t memory = 0;
      try_call(api.memory, &memory, handle);
      try_call(api.name, gpu.name_, static_cast<int>(sizeof gpu.name_) - 1, handle);
      copy_text(gpu.uuid_, api.get_uuid(handle).text);
      fill(gpu, ordinal, {memory}, [&](int id, int& value) { return try_call(api.attribute, &value, id, handle); });
    }
    return list;
  }
};

}  // namespace detail CUDAFIT_HIDDEN

CUDAFIT_API std::optional<int> device::query(int id) const noexcept {
  int value = 0;
  if (!detail::try_call(detail::get_cuda_api().attribute, &value, id, handle_)) return std::nullopt;
  return value;
}

CUDAFIT_API device detail::make_device(int ordinal, const char* name, const char (&uuid)[16], bytes memory,
                                       const std::optional<int>* values) noexcept {
  raw_uuid raw{};
  std::memcpy(raw.octets, uuid, sizeof raw.octets);
  device gpu;
  device_builder::identify(gpu, ordinal, name, raw);
  device_builder::fill(gpu, ordinal, memory, [&](int id, int& value) {
    value = values[id].value_or(0);
    return values[id].has_value();
  });
  return gpu;
}

CUDAFIT_API int detail::get_ordinal(const device& gpu) noexcept { return gpu.ordinal(); }

CUDAFIT_API std::optional<bytes> device::get_free_memory() const noexcept {
  using namespace detail;
  int current_handle = 0;
  std::size_t free_size = 0;
  std::size_t total_size = 0;
  if (try_call(get_cuda_api().current_device, &current_handle) && current_handle == handle_ &&
      try_call(get_cuda_api().memory_info, &free_size, &total_size))
    return bytes{free_size};

  // cuMemGetInfo needs a context. NVML does not, and it names a MIG instance with a prefix of its own.
  const nvml_session nvml;
  char mig_uuid[sizeof uuid_];
  static_cast<void>(std::snprintf(mig_uuid, sizeof mig_uuid, "MIG%.37s", &uuid_[3]));
  nvml_device* handle = nullptr;
  nvml_memory memory{};
  const bool is_found =
      try_call(nvml.device_by_uuid, uuid_, &handle) || try_call(nvml.device_by_uuid, mig_uuid, &handle);
  if (is_found && try_call(nvml.memory, handle, &memory)) return bytes{memory.free};
  return std::nullopt;
}

CUDAFIT_API bool device::has_peer_access_to(const device& peer) const noexcept {
  int result = 0;
  return detail::try_call(detail::get_cuda_api().can_access_peer, &result, handle_, peer.handle_) && result != 0;
}

CUDAFIT_API const device& get_current_device() {
  const device_list& list = devices();
  int handle = 0;
  if (detail::try_call(detail::get_cuda_api().current_device, &handle))
    for (const device& gpu : list)
      if (detail::device_builder::get_handle(gpu) == handle) return gpu;
  return list[0];
}

CUDAFIT_API const device& device_list::get_placeholder() noexcept {
  static constexpr device placeholder{};
  return placeholder;
}

CUDAFIT_API const device_list& devices() {
  static const device_list list = detail::device_builder::enumerate();
  return list;
}

CUDAFIT_END_NAMESPACE
