// Which attribute each field of cudaDeviceProp stands for. It is a template, so it needs no toolkit header.
#pragma once

#include "attribute.hpp"

CUDAFIT_BEGIN_DETAIL

template <class Properties, class = void>
inline constexpr bool has_cuda_13_fields = false;
template <class Properties>
inline constexpr bool has_cuda_13_fields<Properties, decltype(void(&Properties::hostNumaMultinodeIpcSupported))> = true;

/// Calls `put(tag, value)` for each field that the toolkit has.
template <class Properties, class Put>
void for_each_property(const Properties& p, Put put) {
  put(attr::max_shared_memory_per_block{}, p.sharedMemPerBlock);
  put(attr::max_registers_per_block{}, p.regsPerBlock);
  put(attr::warp_size{}, p.warpSize);
  put(attr::max_pitch{}, p.memPitch);
  put(attr::max_threads_per_block{}, p.maxThreadsPerBlock);
  put(attr::total_constant_memory{}, p.totalConstMem);
  put(attr::compute_capability_major{}, p.major);
  put(attr::compute_capability_minor{}, p.minor);
  put(attr::texture_alignment{}, p.textureAlignment);
  put(attr::texture_pitch_alignment{}, p.texturePitchAlignment);
  put(attr::multiprocessor_count{}, p.multiProcessorCount);
  put(attr::integrated{}, p.integrated);
  put(attr::can_map_host_memory{}, p.canMapHostMemory);
  put(attr::maximum_texture1d_width{}, p.maxTexture1D);
  put(attr::maximum_texture1d_mipmapped_width{}, p.maxTexture1DMipmap);
  put(attr::maximum_texturecubemap_width{}, p.maxTextureCubemap);
  put(attr::maximum_surface1d_width{}, p.maxSurface1D);
  put(attr::maximum_surfacecubemap_width{}, p.maxSurfaceCubemap);
  put(attr::surface_alignment{}, p.surfaceAlignment);
  put(attr::concurrent_kernels{}, p.concurrentKernels);
  put(attr::ecc_enabled{}, p.ECCEnabled);
  put(attr::pci_bus_id{}, p.pciBusID);
  put(attr::pci_device_id{}, p.pciDeviceID);
  put(attr::pci_domain_id{}, p.pciDomainID);
  put(attr::tcc_driver{}, p.tccDriver);
  put(attr::async_engine_count{}, p.asyncEngineCount);
  put(attr::unified_addressing{}, p.unifiedAddressing);
  put(attr::global_memory_bus_width{}, p.memoryBusWidth);
  put(attr::l2_cache_size{}, p.l2CacheSize);
  put(attr::max_persisting_l2_cache_size{}, p.persistingL2CacheMaxSize);
  put(attr::max_threads_per_multiprocessor{}, p.maxThreadsPerMultiProcessor);
  put(attr::stream_priorities_supported{}, p.streamPrioritiesSupported);
  put(attr::global_l1_cache_supported{}, p.globalL1CacheSupported);
  put(attr::local_l1_cache_supported{}, p.localL1CacheSupported);
  put(attr::max_shared_memory_per_multiprocessor{}, p.sharedMemPerMultiprocessor);
  put(attr::max_registers_per_multiprocessor{}, p.regsPerMultiprocessor);
  put(attr::managed_memory{}, p.managedMemory);
  put(attr::multi_gpu_board{}, p.isMultiGpuBoard);
  put(attr::multi_gpu_board_group_id{}, p.multiGpuBoardGroupID);
  put(attr::host_native_atomic_supported{}, p.hostNativeAtomicSupported);
  put(attr::pageable_memory_access{}, p.pageableMemoryAccess);
  put(attr::concurrent_managed_access{}, p.concurrentManagedAccess);
  put(attr::compute_preemption_supported{}, p.computePreemptionSupported);
  put(attr::can_use_host_pointer_for_registered_mem{}, p.canUseHostPointerForRegisteredMem);
  put(attr::cooperative_launch{}, p.cooperativeLaunch);
  put(attr::max_shared_memory_per_block_optin{}, p.sharedMemPerBlockOptin);
  put(attr::pageable_memory_access_uses_host_page_tables{}, p.pageableMemoryAccessUsesHostPageTables);
  put(attr::direct_managed_mem_access_from_host{}, p.directManagedMemAccessFromHost);
  put(attr::max_blocks_per_multiprocessor{}, p.maxBlocksPerMultiProcessor);
  put(attr::max_access_policy_window_size{}, p.accessPolicyMaxWindowSize);
  put(attr::reserved_shared_memory_per_block{}, p.reservedSharedMemPerBlock);
  put(attr::host_register_supported{}, p.hostRegisterSupported);
  put(attr::sparse_cuda_array_supported{}, p.sparseCudaArraySupported);
  put(attr::read_only_host_register_supported{}, p.hostRegisterReadOnlySupported);
  put(attr::timeline_semaphore_interop_supported{}, p.timelineSemaphoreInteropSupported);
  put(attr::memory_pools_supported{}, p.memoryPoolsSupported);
  put(attr::gpu_direct_rdma_supported{}, p.gpuDirectRDMASupported);
  put(attr::gpu_direct_rdma_flush_writes_options{}, p.gpuDirectRDMAFlushWritesOptions);
  put(attr::gpu_direct_rdma_writes_ordering{}, p.gpuDirectRDMAWritesOrdering);
  put(attr::mempool_supported_handle_types{}, p.memoryPoolSupportedHandleTypes);
  put(attr::deferred_mapping_cuda_array_supported{}, p.deferredMappingCudaArraySupported);
  put(attr::ipc_event_supported{}, p.ipcEventSupported);
  put(attr::cluster_launch{}, p.clusterLaunch);
  put(attr::unified_function_pointers{}, p.unifiedFunctionPointers);
  put(attr::max_block_dim_x{}, p.maxThreadsDim[0]);
  put(attr::max_block_dim_y{}, p.maxThreadsDim[1]);
  put(attr::max_block_dim_z{}, p.maxThreadsDim[2]);
  put(attr::max_grid_dim_x{}, p.maxGridSize[0]);
  put(attr::max_grid_dim_y{}, p.maxGridSize[1]);
  put(attr::max_grid_dim_z{}, p.maxGridSize[2]);
  put(attr::maximum_texture2d_width{}, p.maxTexture2D[0]);
  put(attr::maximum_texture2d_height{}, p.maxTexture2D[1]);
  put(attr::maximum_texture2d_mipmapped_width{}, p.maxTexture2DMipmap[0]);
  put(attr::maximum_texture2d_mipmapped_height{}, p.maxTexture2DMipmap[1]);
  put(attr::maximum_texture2d_linear_width{}, p.maxTexture2DLinear[0]);
  put(attr::maximum_texture2d_linear_height{}, p.maxTexture2DLinear[1]);
  put(attr::maximum_texture2d_linear_pitch{}, p.maxTexture2DLinear[2]);
  put(attr::maximum_texture2d_gather_width{}, p.maxTexture2DGather[0]);
  put(attr::maximum_texture2d_gather_height{}, p.maxTexture2DGather[1]);
  put(attr::maximum_texture3d_width{}, p.maxTexture3D[0]);
  put(attr::maximum_texture3d_height{}, p.maxTexture3D[1]);
  put(attr::maximum_texture3d_depth{}, p.maxTexture3D[2]);
  put(attr::maximum_texture3d_width_alternate{}, p.maxTexture3DAlt[0]);
  put(attr::maximum_texture3d_height_alternate{}, p.maxTexture3DAlt[1]);
  put(attr::maximum_texture3d_depth_alternate{}, p.maxTexture3DAlt[2]);
  put(attr::maximum_texture1d_layered_width{}, p.maxTexture1DLayered[0]);
  put(attr::maximum_texture1d_layered_layers{}, p.maxTexture1DLayered[1]);
  put(attr::maximum_texture2d_layered_width{}, p.maxTexture2DLayered[0]);
  put(attr::maximum_texture2d_layered_height{}, p.maxTexture2DLayered[1]);
  put(attr::maximum_texture2d_layered_layers{}, p.maxTexture2DLayered[2]);
  put(attr::maximum_texturecubemap_layered_width{}, p.maxTextureCubemapLayered[0]);
  put(attr::maximum_texturecubemap_layered_layers{}, p.maxTextureCubemapLayered[1]);
  put(attr::maximum_surface2d_width{}, p.maxSurface2D[0]);
  put(attr::maximum_surface2d_height{}, p.maxSurface2D[1]);
  put(attr::maximum_surface3d_width{}, p.maxSurface3D[0]);
  put(attr::maximum_surface3d_height{}, p.maxSurface3D[1]);
  put(attr::maximum_surface3d_depth{}, p.maxSurface3D[2]);
  put(attr::maximum_surface1d_layered_width{}, p.maxSurface1DLayered[0]);
  put(attr::maximum_surface1d_layered_layers{}, p.maxSurface1DLayered[1]);
  put(attr::maximum_surface2d_layered_width{}, p.maxSurface2DLayered[0]);
  put(attr::maximum_surface2d_layered_height{}, p.maxSurface2DLayered[1]);
  put(attr::maximum_surface2d_layered_layers{}, p.maxSurface2DLayered[2]);
  put(attr::maximum_surfacecubemap_layered_width{}, p.maxSurfaceCubemapLayered[0]);
  put(attr::maximum_surfacecubemap_layered_layers{}, p.maxSurfaceCubemapLayered[1]);
  if constexpr (has_cuda_13_fields<Properties>) {
    put(attr::numa_config{}, p.deviceNumaConfig);
    put(attr::numa_id{}, p.deviceNumaId);
    put(attr::mps_enabled{}, p.mpsEnabled);
    put(attr::host_numa_id{}, p.hostNumaId);
    put(attr::gpu_pci_device_id{}, p.gpuPciDeviceID);
    put(attr::gpu_pci_subsystem_id{}, p.gpuPciSubsystemID);
    put(attr::host_numa_multinode_ipc_supported{}, p.hostNumaMultinodeIpcSupported);
  }
}

CUDAFIT_END_DETAIL
