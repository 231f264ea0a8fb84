// Typed queries of the GPUs that CUDA sees. They call cuInit, and create no context.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "arch.hpp"
#include "model/device_list.hpp"
#include "tables/attribute.hpp"
#include "tables/device_properties.hpp"

CUDAFIT_BEGIN_NAMESPACE

/// One GPU. Fixed values were read once; clocks, compute mode and the watchdog are read when asked.
class device {
 public:
  /// The index that cudaSetDevice takes.
  int ordinal() const noexcept { return ordinal_; }
  std::string_view name() const noexcept { return name_; }
  /// As nvidia-smi prints it: "GPU-8a1b2c3d-...".
  std::string_view uuid() const noexcept { return uuid_; }
  /// As the kernel prints it: "0000:01:00.0".
  std::string_view pci_address() const noexcept { return pci_address_; }
  bytes memory() const noexcept { return memory_; }
  cudafit::capability capability() const noexcept { return get<attr::compute_capability>(); }
  cudafit::architecture architecture() const noexcept { return architecture_of(capability()); }

  /// Whether the hardware has a feature. `report::selected` tells whether the code that will run can use it.
  bool supports(feature which) const noexcept { return (features_ >> static_cast<unsigned>(which) & 1U) != 0; }

  /// The memory that is free now; nothing if it cannot be read. It takes microseconds if the current context is on
  /// this GPU. Otherwise it starts NVML, which takes milliseconds, and does not deduct what a context will need.
  [[nodiscard]] CUDAFIT_API std::optional<bytes> get_free_memory() const noexcept;

  /// Whether kernels on this GPU can access the memory of `peer`, once cudaDeviceEnablePeerAccess has been called.
  [[nodiscard]] CUDAFIT_API bool has_peer_access_to(const device& peer) const noexcept;

  /// Devices compare by ordinal.
  friend bool operator==(const device& a, const device& b) noexcept { return a.ordinal_ == b.ordinal_; }
  friend bool operator!=(const device& a, const device& b) noexcept { return a.ordinal_ != b.ordinal_; }
  friend bool operator<(const device& a, const device& b) noexcept { return a.ordinal_ < b.ordinal_; }

  /// The value of an attribute, in its own type. Zero or false if the driver does not know the attribute.
  template <class Attribute>
  typename Attribute::type get() const noexcept {
    return read(Attribute{});
  }

  /// The same, or nothing if the driver does not know the attribute.
  template <class Attribute>
  std::optional<typename Attribute::type> try_get() const noexcept {
    if (!knows(Attribute{})) return std::nullopt;
    return read(Attribute{});
  }

  /// The launch limits as the driver states them, so they are right for a GPU newer than the table too.
  device_limits limits() const noexcept {
    return {get<attr::max_threads_per_block>(),
            get<attr::max_block_dim>(),
            get<attr::max_grid_dim>(),
            get<attr::max_threads_per_multiprocessor>(),
            get<attr::max_blocks_per_multiprocessor>(),
            get<attr::max_registers_per_multiprocessor>(),
            get<attr::max_registers_per_block>(),
            limits_of(capability()).registers_per_thread,
            get<attr::max_shared_memory_per_block>(),
            try_get<attr::max_shared_memory_per_block_optin>().value_or(get<attr::max_shared_memory_per_block>()),
            get<attr::max_shared_memory_per_multiprocessor>(),
            get<attr::reserved_shared_memory_per_block>()};
  }

 private:
  friend struct detail::device_builder;

  template <class Value, int... Id>
  Value read(attribute<Value, Id...> /*tag*/) const noexcept {
    return detail::decoder<Value>::decode(raw<Id>()...);
  }
  template <class Value, int... Id>
  bool knows(attribute<Value, Id...> /*tag*/) const noexcept {
    return ((is_stored(Id) ? known_[is_stored(Id) ? Id : 0] : query(Id).has_value()) && ...);
  }
  template <int Id>
  int raw() const noexcept {
    if constexpr (is_stored(Id))
      return values_[Id];
    else
      return query(Id).value_or(0);
  }
  static constexpr bool is_stored(int id) noexcept {
    return id <= detail::last_attribute && !detail::is_volatile_attribute(id);
  }
  CUDAFIT_API std::optional<int> query(int id) const noexcept;

  int ordinal_ = 0;
  int handle_ = -1;
  unsigned features_ = 0;
  bytes memory_;
  int values_[detail::last_attribute + 1] = {};
  bool known_[detail::last_attribute + 1] = {};
  char name_[256] = {};
  char uuid_[41] = {};
  char pci_address_[32] = {};
};

namespace detail CUDAFIT_HIDDEN {
/// `values` has the attributes by id.
CUDAFIT_API device make_device(int ordinal, const char* name, const char (&uuid)[16], bytes memory,
                               const std::optional<int>* values) noexcept;
}  // namespace detail CUDAFIT_HIDDEN

/// The typed view of the cudaDeviceProp of device `ordinal`. The values that can change, whose fields CUDA 13 removed,
/// are read from the driver. It is a template so that it needs no toolkit header.
template <class Properties>
[[nodiscard]] device device_of(const Properties& properties, int ordinal = 0) {
  std::optional<int> values[detail::last_attribute + 1];
  detail::for_each_property(
      properties, [&](auto tag, auto value) { values[detail::get_attribute_id(tag)] = static_cast<int>(value); });
  return detail::make_device(ordinal, properties.name, properties.uuid.bytes, bytes{properties.totalGlobalMem}, values);
}

CUDAFIT_END_NAMESPACE

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/device.hpp"
#endif
