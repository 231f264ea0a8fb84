// The causes of each CUDA error, likeliest first.
#pragma once

#include "message_id.hpp"
#include "symptom.hpp"

CUDAFIT_BEGIN_DETAIL

/// The circumstance in which a cause applies. detail/rules/cause_rules.hpp ranks a cause by it.
enum class condition : unsigned char {
  always,
  secondary,  ///< rare, and so listed last
  // The call that failed
  launch,
  function_attribute,
  initialization,
  after_initialization,
  device_allocation,
  host_allocation,
  // The machine
  tegra,
  nvlink5,
  container,
  // The program
  triton,
  nvrtc,
  hopper_kernel,
};

struct fix_list {
  template <class... Kinds>
  constexpr fix_list(Kinds... fixes) noexcept : kinds{fixes...}, count(sizeof...(fixes)) {}
  fix_kind kinds[3];
  unsigned char count;
};

struct cause {
  /// `key` is an error number or a `symptom`.
  template <class Key>
  constexpr cause(Key key, message_id summary, fix_list fix_kinds = {}, condition when = condition::always) noexcept
      : subject(static_cast<symptom>(key)), id(summary), fixes(fix_kinds), circumstance(when) {}
  symptom subject;
  message_id id;
  fix_list fixes;
  condition circumstance;
};

// clang-format off
inline constexpr cause error_causes[] = {
    // Launches and arguments
    {1, message_id::cause_hopper_kernel, {fix_kind::use_other_attention}, condition::hopper_kernel},
    {1, message_id::cause_no_shared_opt_in, {fix_kind::set_shared_opt_in}, condition::launch},
    {1, message_id::cause_shared_over_limit, {fix_kind::use_smaller_tiles}, condition::function_attribute},
    {1, message_id::cause_empty_launch, {fix_kind::skip_empty_launch, fix_kind::log_failed_call, fix_kind::check_launch_dimensions}, condition::launch},
    {1, message_id::cause_grid_too_large, {fix_kind::use_grid_stride_loop}, condition::launch},
    {1, message_id::cause_block_too_large, {fix_kind::use_smaller_block}, condition::launch},
    {1, message_id::cause_invalid_argument, {fix_kind::log_failed_call}},
    {9, message_id::cause_empty_launch, {fix_kind::skip_empty_launch, fix_kind::log_failed_call, fix_kind::check_launch_dimensions}},
    {9, message_id::cause_block_too_large, {fix_kind::use_smaller_block}},
    {9, message_id::cause_grid_too_large, {fix_kind::use_grid_stride_loop}},
    {9, message_id::cause_shared_over_limit, {fix_kind::use_smaller_tiles}},
    {701, message_id::cause_too_many_registers, {fix_kind::fit_block_to_registers}},
    {720, message_id::cause_cooperative_grid, {fix_kind::size_grid_by_occupancy}},
    {912, message_id::cause_invalid_cluster, {fix_kind::adjust_cluster}},
    // Memory
    {2, message_id::cause_memory_full, {fix_kind::reduce_memory_use}, condition::device_allocation},
    {2, message_id::cause_pinned_memory, {fix_kind::pin_less_memory}, condition::host_allocation},
    {2, message_id::cause_address_space, {fix_kind::unprotect_shadow_gap, fix_kind::remove_address_limit}, condition::initialization},
    // Initialization
    {3, message_id::cause_forked_process, {fix_kind::fork_before_cuda}, condition::after_initialization},
    {3, message_id::cause_unchecked_init, {fix_kind::check_init_result}, condition::after_initialization},
    {3, message_id::cause_hmm_failure, {fix_kind::disable_hmm}, condition::initialization},
    {4, message_id::log_harmless_shutdown},
    {600, message_id::log_harmless_not_ready},
    {34, message_id::cause_stub_library, {fix_kind::remove_stub_directory}},
    {35, message_id::cause_jetson_build, {fix_kind::use_jetpack_build}, condition::tegra},
    {35, message_id::cause_old_driver, {fix_kind::update_driver_for_runtime}},
    {35, message_id::cause_no_driver, {fix_kind::install_any_driver}},
    {35, message_id::cause_container, {fix_kind::pass_gpu_to_container, fix_kind::set_runtime_class}, condition::container},
    {35, message_id::cause_stub_library, {fix_kind::remove_stub_directory}},
    {36, message_id::cause_call_needs_driver, {fix_kind::update_driver_to_toolkit}},
    {46, message_id::cause_device_busy, {fix_kind::use_idle_gpu, fix_kind::allow_gpu_sharing}},
    {100, message_id::cause_jetson_group, {fix_kind::join_device_group}, condition::tegra},
    {100, message_id::cause_devices_hidden, {fix_kind::show_first_device}},
    {100, message_id::cause_no_kernel_module, {fix_kind::load_kernel_module}},
    {100, message_id::cause_no_gpu, {fix_kind::use_machine_with_gpu}},
    {100, message_id::cause_container, {fix_kind::pass_gpu_to_container, fix_kind::set_runtime_class}, condition::container},
    {100, message_id::cause_node_permission, {fix_kind::join_device_group}},
    {100, message_id::cause_unsupported_gpu, {fix_kind::install_any_driver}},
    {100, message_id::cause_mig, {fix_kind::create_mig_instance}},
    {101, message_id::cause_device_index, {fix_kind::use_visible_index}, condition::after_initialization},
    {101, message_id::cause_device_list, {fix_kind::list_devices_once}, condition::initialization},
    {101, message_id::cause_gpu_failure, {fix_kind::read_kernel_log}, condition::secondary},
    {102, message_id::cause_vgpu_license, {fix_kind::configure_vgpu_license}},
    {304, message_id::cause_sandbox, {fix_kind::allow_system_calls}},
    {802, message_id::cause_fabric_subnet, {fix_kind::load_infiniband_modules, fix_kind::start_fabric_manager}, condition::nvlink5},
    {802, message_id::cause_fabric_manager, {fix_kind::start_fabric_manager}},
    {803, message_id::cause_library_and_module, {fix_kind::reboot_after_update, fix_kind::remove_compat_library}},
    {804, message_id::cause_compat_library, {fix_kind::remove_compat_library, fix_kind::update_driver_to_toolkit}},
    {804, message_id::cause_pending_reboot, {fix_kind::reboot_after_update}},
    {805, message_id::cause_mps_unreachable, {fix_kind::restart_mps}},
    {806, message_id::cause_mps_unreachable, {fix_kind::restart_mps}},
    {807, message_id::cause_mps_not_ready, {fix_kind::read_mps_logs}},
    {808, message_id::cause_mps_full, {fix_kind::reduce_mps_clients}},
    {809, message_id::cause_mps_full, {fix_kind::reduce_mps_clients}},
    {810, message_id::cause_mps_terminated, {fix_kind::read_mps_logs}},
    {919, message_id::cause_fabric_state, {fix_kind::inspect_fabric_state}},
    {999, message_id::cause_jetson_group, {fix_kind::join_device_group}, condition::tegra},
    {999, message_id::cause_uvm_module, {fix_kind::reload_uvm_module, fix_kind::reboot_on_failure}},
    {999, message_id::cause_gpu_failure, {fix_kind::read_kernel_log}},
    // Device code
    {98, message_id::cause_no_image, {fix_kind::locate_incompatible_file}},
    {98, message_id::cause_not_a_kernel, {fix_kind::link_device_code}},
    {200, message_id::cause_triton_ptxas, {fix_kind::replace_triton_ptxas}, condition::triton},
    {200, message_id::cause_new_nvrtc, {fix_kind::match_nvrtc_to_driver}, condition::nvrtc},
    {200, message_id::cause_zstd, {fix_kind::update_driver_for_zstd, fix_kind::compress_with_lz4}},
    {200, message_id::cause_corrupt_image, {fix_kind::locate_incompatible_file}},
    {209, message_id::cause_hopper_kernel, {fix_kind::use_other_attention}, condition::hopper_kernel},
    {209, message_id::cause_old_nvrtc, {fix_kind::update_nvrtc}, condition::nvrtc},
    {209, message_id::cause_no_image, {fix_kind::locate_incompatible_file}},
    {217, message_id::cause_no_peer_access, {fix_kind::avoid_peer_access}},
    {218, message_id::cause_new_ptx, {fix_kind::avoid_new_ptx}},
    {218, message_id::cause_invalid_ptx, {fix_kind::read_jit_log}},
    {221, message_id::cause_no_jit_library, {fix_kind::add_jit_library}},
    {222, message_id::cause_new_nvrtc, {fix_kind::match_nvrtc_to_driver}, condition::nvrtc},
    {222, message_id::cause_new_ptx, {fix_kind::avoid_new_ptx}},
    {223, message_id::cause_jit_disabled, {fix_kind::enable_jit}},
    {224, message_id::cause_execution_affinity, {fix_kind::remove_request}},
    {225, message_id::cause_device_synchronize, {fix_kind::remove_request}},
    {500, message_id::cause_relocatable_image, {fix_kind::locate_incompatible_file}, condition::after_initialization},
    {500, message_id::cause_symbol_name, {fix_kind::use_mangled_name}, condition::after_initialization},
    {500, message_id::cause_wsl_container, {fix_kind::update_container_toolkit}, condition::initialization},
    {801, message_id::cause_missing_feature, {fix_kind::test_device_attribute}},
    // Faults
    {214, message_id::cause_hardware_fault, {fix_kind::read_xid_errors}},
    {220, message_id::cause_hardware_fault, {fix_kind::read_xid_errors}},
    {700, message_id::cause_illegal_address, {fix_kind::locate_faulting_kernel}},
    {702, message_id::cause_watchdog},
    {710, message_id::cause_assertion, {fix_kind::locate_faulting_kernel}},
    {714, message_id::cause_stack_overflow, {fix_kind::locate_faulting_kernel}},
    {715, message_id::cause_illegal_instruction, {fix_kind::locate_faulting_kernel}},
    {716, message_id::cause_misaligned_address, {fix_kind::locate_faulting_kernel}},
    {717, message_id::cause_address_space_fault, {fix_kind::locate_faulting_kernel}},
    {718, message_id::cause_invalid_jump, {fix_kind::locate_faulting_kernel}},
    {719, message_id::cause_kernel_crash, {fix_kind::locate_faulting_kernel}},
    {719, message_id::cause_compiled_out, {fix_kind::list_kernel_bodies}, condition::secondary},
};
// clang-format on

CUDAFIT_END_DETAIL
