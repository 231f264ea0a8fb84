// A tag for every device attribute of cuda.h (CUDA 13.5), under its name there, with the type of its value.
#pragma once

#include "units.hpp"
#include "version.hpp"

CUDAFIT_BEGIN_NAMESPACE

#define CUDAFIT_COMPUTE_MODES(X) \
  X(shared, "shared")            \
  X(exclusive_thread, "exclusive_thread") X(prohibited, "prohibited") X(exclusive_process, "exclusive_process")
CUDAFIT_LABELED_ENUM(compute_mode, to_string, CUDAFIT_COMPUTE_MODES);

enum class write_ordering : int { none = 0, owner = 100, all_devices = 200 };
enum class numa_config : int { none = 0, numa_node = 1 };
enum class flush_option : unsigned { host = 1, memory_operations = 2 };
enum class handle_type : unsigned { posix_file_descriptor = 1, win32 = 2, win32_kmt = 4, fabric = 8 };
enum class endpoint_handle_type : unsigned { fabric = 1 };
enum class decompression : unsigned { deflate = 1, snappy = 2, lz4 = 4 };

/// A set of the bits that `Flag` names.
template <class Flag>
struct flags {
  unsigned bits = 0;
  constexpr bool has(Flag flag) const noexcept { return (bits & static_cast<unsigned>(flag)) != 0; }
};

struct pci_id {
  unsigned short vendor = 0;
  unsigned short device = 0;
};

/// The driver's attribute `Id`, read as a `Value`. Extents and capabilities combine several ids.
template <class Value, int... Id>
struct attribute {
  using type = Value;
};

namespace attr {

using max_threads_per_block = attribute<int, 1>;
using max_block_dim_x = attribute<int, 2>;
using max_block_dim_y = attribute<int, 3>;
using max_block_dim_z = attribute<int, 4>;
using max_grid_dim_x = attribute<int, 5>;
using max_grid_dim_y = attribute<int, 6>;
using max_grid_dim_z = attribute<int, 7>;
using max_shared_memory_per_block = attribute<bytes, 8>;
using total_constant_memory = attribute<bytes, 9>;
using warp_size = attribute<int, 10>;
using max_pitch = attribute<bytes, 11>;
using max_registers_per_block = attribute<int, 12>;
using clock_rate = attribute<kilohertz, 13>;
using texture_alignment = attribute<bytes, 14>;
using gpu_overlap = attribute<bool, 15>;
using multiprocessor_count = attribute<int, 16>;
using kernel_exec_timeout = attribute<bool, 17>;
using integrated = attribute<bool, 18>;
using can_map_host_memory = attribute<bool, 19>;
using compute_mode = attribute<cudafit::compute_mode, 20>;
using maximum_texture1d_width = attribute<int, 21>;
using maximum_texture2d_width = attribute<int, 22>;
using maximum_texture2d_height = attribute<int, 23>;
using maximum_texture3d_width = attribute<int, 24>;
using maximum_texture3d_height = attribute<int, 25>;
using maximum_texture3d_depth = attribute<int, 26>;
using maximum_texture2d_layered_width = attribute<int, 27>;
using maximum_texture2d_layered_height = attribute<int, 28>;
using maximum_texture2d_layered_layers = attribute<int, 29>;
using surface_alignment = attribute<bytes, 30>;
using concurrent_kernels = attribute<bool, 31>;
using ecc_enabled = attribute<bool, 32>;
using pci_bus_id = attribute<int, 33>;
using pci_device_id = attribute<int, 34>;
using tcc_driver = attribute<bool, 35>;
using memory_clock_rate = attribute<kilohertz, 36>;
using global_memory_bus_width = attribute<int, 37>;
using l2_cache_size = attribute<bytes, 38>;
using max_threads_per_multiprocessor = attribute<int, 39>;
using async_engine_count = attribute<int, 40>;
using unified_addressing = attribute<bool, 41>;
using maximum_texture1d_layered_width = attribute<int, 42>;
using maximum_texture1d_layered_layers = attribute<int, 43>;
using can_tex2d_gather = attribute<bool, 44>;
using maximum_texture2d_gather_width = attribute<int, 45>;
using maximum_texture2d_gather_height = attribute<int, 46>;
using maximum_texture3d_width_alternate = attribute<int, 47>;
using maximum_texture3d_height_alternate = attribute<int, 48>;
using maximum_texture3d_depth_alternate = attribute<int, 49>;
using pci_domain_id = attribute<int, 50>;
using texture_pitch_alignment = attribute<bytes, 51>;
using maximum_texturecubemap_width = attribute<int, 52>;
using maximum_texturecubemap_layered_width = attribute<int, 53>;
using maximum_texturecubemap_layered_layers = attribute<int, 54>;
using maximum_surface1d_width = attribute<int, 55>;
using maximum_surface2d_width = attribute<int, 56>;
using maximum_surface2d_height = attribute<int, 57>;
using maximum_surface3d_width = attribute<int, 58>;
using maximum_surface3d_height = attribute<int, 59>;
using maximum_surface3d_depth = attribute<int, 60>;
using maximum_surface1d_layered_width = attribute<int, 61>;
using maximum_surface1d_layered_layers = attribute<int, 62>;
using maximum_surface2d_layered_width = attribute<int, 63>;
using maximum_surface2d_layered_height = attribute<int, 64>;
using maximum_surface2d_layered_layers = attribute<int, 65>;
using maximum_surfacecubemap_width = attribute<int, 66>;
using maximum_surfacecubemap_layered_width = attribute<int, 67>;
using maximum_surfacecubemap_layered_layers = attribute<int, 68>;
using maximum_texture1d_linear_width = attribute<int, 69>;
using maximum_texture2d_linear_width = attribute<int, 70>;
using maximum_texture2d_linear_height = attribute<int, 71>;
using maximum_texture2d_linear_pitch = attribute<bytes, 72>;
using maximum_texture2d_mipmapped_width = attribute<int, 73>;
using maximum_texture2d_mipmapped_height = attribute<int, 74>;
using compute_capability_major = attribute<int, 75>;
using compute_capability_minor = attribute<int, 76>;
using maximum_texture1d_mipmapped_width = attribute<int, 77>;
using stream_priorities_supported = attribute<bool, 78>;
using global_l1_cache_supported = attribute<bool, 79>;
using local_l1_cache_supported = attribute<bool, 80>;
using max_shared_memory_per_multiprocessor = attribute<bytes, 81>;
using max_registers_per_multiprocessor = attribute<int, 82>;
using managed_memory = attribute<bool, 83>;
using multi_gpu_board = attribute<bool, 84>;
using multi_gpu_board_group_id = attribute<int, 85>;
using host_native_atomic_supported = attribute<bool, 86>;
using single_to_double_precision_perf_ratio = attribute<int, 87>;
using pageable_memory_access = attribute<bool, 88>;
using concurrent_managed_access = attribute<bool, 89>;
using compute_preemption_supported = attribute<bool, 90>;
using can_use_host_pointer_for_registered_mem = attribute<bool, 91>;
using can_use_stream_mem_ops_v1 = attribute<bool, 92>;
using can_use_64_bit_stream_mem_ops_v1 = attribute<bool, 93>;
using can_use_stream_wait_value_nor_v1 = attribute<bool, 94>;
using cooperative_launch = attribute<bool, 95>;
using cooperative_multi_device_launch = attribute<bool, 96>;
using max_shared_memory_per_block_optin = attribute<bytes, 97>;
using can_flush_remote_writes = attribute<bool, 98>;
using host_register_supported = attribute<bool, 99>;
using pageable_memory_access_uses_host_page_tables = attribute<bool, 100>;
using direct_managed_mem_access_from_host = attribute<bool, 101>;
using virtual_memory_management_supported = attribute<bool, 102>;
using handle_type_posix_file_descriptor_supported = attribute<bool, 103>;
using handle_type_win32_handle_supported = attribute<bool, 104>;
using handle_type_win32_kmt_handle_supported = attribute<bool, 105>;
using max_blocks_per_multiprocessor = attribute<int, 106>;
using generic_compression_supported = attribute<bool, 107>;
using max_persisting_l2_cache_size = attribute<bytes, 108>;
using max_access_policy_window_size = attribute<bytes, 109>;
using gpu_direct_rdma_with_cuda_vmm_supported = attribute<bool, 110>;
using reserved_shared_memory_per_block = attribute<bytes, 111>;
using sparse_cuda_array_supported = attribute<bool, 112>;
using read_only_host_register_supported = attribute<bool, 113>;
using timeline_semaphore_interop_supported = attribute<bool, 114>;
using memory_pools_supported = attribute<bool, 115>;
using gpu_direct_rdma_supported = attribute<bool, 116>;
using gpu_direct_rdma_flush_writes_options = attribute<flags<flush_option>, 117>;
using gpu_direct_rdma_writes_ordering = attribute<write_ordering, 118>;
using mempool_supported_handle_types = attribute<flags<handle_type>, 119>;
using cluster_launch = attribute<bool, 120>;
using deferred_mapping_cuda_array_supported = attribute<bool, 121>;
using can_use_64_bit_stream_mem_ops = attribute<bool, 122>;
using can_use_stream_wait_value_nor = attribute<bool, 123>;
using dma_buf_supported = attribute<bool, 124>;
using ipc_event_supported = attribute<bool, 125>;
using mem_sync_domain_count = attribute<int, 126>;
using tensor_map_access_supported = attribute<bool, 127>;
using handle_type_fabric_supported = attribute<bool, 128>;
using unified_function_pointers = attribute<bool, 129>;
using numa_config = attribute<cudafit::numa_config, 130>;
using numa_id = attribute<int, 131>;
using multicast_supported = attribute<bool, 132>;
using mps_enabled = attribute<bool, 133>;
using host_numa_id = attribute<int, 134>;
using d3d12_cig_supported = attribute<bool, 135>;
using mem_decompress_algorithm_mask = attribute<flags<decompression>, 136>;
using mem_decompress_maximum_length = attribute<bytes, 137>;
using vulkan_cig_supported = attribute<bool, 138>;
using gpu_pci_device_id = attribute<pci_id, 139>;
using gpu_pci_subsystem_id = attribute<pci_id, 140>;
using host_numa_virtual_memory_management_supported = attribute<bool, 141>;
using host_numa_memory_pools_supported = attribute<bool, 142>;
using host_numa_multinode_ipc_supported = attribute<bool, 143>;
using host_memory_pools_supported = attribute<bool, 144>;
using host_virtual_memory_management_supported = attribute<bool, 145>;
using host_alloc_dma_buf_supported = attribute<bool, 146>;
using only_partial_host_native_atomic_supported = attribute<bool, 147>;
using atomic_reduction_supported = attribute<bool, 148>;
using locality_domain_count = attribute<int, 149>;
using max_oversized_shared_memory_per_block = attribute<bytes, 150>;
using d3d12_cig_streams_supported = attribute<bool, 151>;
using dma_buf_mmap_supported = attribute<bool, 152>;
using logical_endpoint_unicast_supported = attribute<bool, 153>;
using logical_endpoint_multicast_supported = attribute<bool, 154>;
using logical_endpoint_counted_ops_supported = attribute<bool, 155>;
using logical_endpoint_unicast_access_on_owner_device_supported = attribute<bool, 156>;
using locality_domain_multiprocessor_count = attribute<int, 157>;
using logical_endpoint_supported_handle_types = attribute<flags<endpoint_handle_type>, 158>;
using vulkan_cig_streams_supported = attribute<bool, 159>;
using tensor_map_large_tensor_min_size = attribute<bytes, 160>;
using gpu_direct_rdma_with_localized_memory_supported = attribute<bool, 161>;

using compute_capability = attribute<capability, 75, 76>;
using max_block_dim = attribute<extent, 2, 3, 4>;
using max_grid_dim = attribute<extent, 5, 6, 7>;
using maximum_texture2d = attribute<extent, 22, 23>;
using maximum_texture3d = attribute<extent, 24, 25, 26>;
using maximum_surface2d = attribute<extent, 56, 57>;
using maximum_surface3d = attribute<extent, 58, 59, 60>;

}  // namespace attr

namespace detail CUDAFIT_HIDDEN {

inline constexpr int last_attribute = 161;

template <class Value, int Id>
constexpr int get_attribute_id(attribute<Value, Id> /*tag*/) noexcept {
  return Id;
}

/// Whether an attribute can change while a process runs, and so is read each time.
constexpr bool is_volatile_attribute(int id) noexcept {
  return id == get_attribute_id(attr::clock_rate{}) || id == get_attribute_id(attr::memory_clock_rate{}) ||
         id == get_attribute_id(attr::kernel_exec_timeout{}) || id == get_attribute_id(attr::compute_mode{});
}

/// Turns the driver's ints into the attribute's type.
template <class Value>
struct decoder {
  static constexpr Value decode(int raw) noexcept { return static_cast<Value>(raw); }
};
template <>
struct decoder<bytes> {
  static constexpr bytes decode(int raw) noexcept { return {static_cast<unsigned>(raw)}; }
};
template <>
struct decoder<kilohertz> {
  static constexpr kilohertz decode(int raw) noexcept { return {raw}; }
};
template <class Flag>
struct decoder<flags<Flag>> {
  static constexpr flags<Flag> decode(int raw) noexcept { return {static_cast<unsigned>(raw)}; }
};
template <>
struct decoder<pci_id> {
  static constexpr pci_id decode(int raw) noexcept {
    return {static_cast<unsigned short>(raw), static_cast<unsigned short>(static_cast<unsigned>(raw) >> 16U)};
  }
};
template <>
struct decoder<capability> {
  static constexpr capability decode(int major_version, int minor_version) noexcept {
    return {major_version, minor_version};
  }
};
template <>
struct decoder<extent> {
  static constexpr extent decode(int x, int y, int z = 1) noexcept {
    return {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  }
};

}  // namespace detail CUDAFIT_HIDDEN
CUDAFIT_END_NAMESPACE
