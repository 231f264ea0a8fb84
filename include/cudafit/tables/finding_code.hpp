// The causes that cudafit reports. docs/findings.md describes each.
#pragma once

#include "../detail/base/named_enum.hpp"

CUDAFIT_BEGIN_NAMESPACE

// clang-format off
CUDAFIT_NAMED_ENUM(finding_code,
    // The code
    no_kernel_image, ptx_too_new, compression_unsupported, jit_required, jit_disabled, jit_compiler_missing,
    jit_compiler_mismatch, no_device_code, uncertain_fit, requirement_unmet, kernels_skipped, self_loaded_code,
    other_variant, features_unused, default_target, coverage, coverage_lost, coverage_changed, kernel_compiled_out,
    kernel_not_found, kernel_over_limit,
    // Libraries and tools
    missing_library, missing_symbol, library_mismatch, package_mismatch, duplicate_package, toolkit_cannot_build,
    toolkit_mismatch, host_compiler_unsupported,
    // The driver
    no_driver, stub_driver, driver_too_old, driver_mismatch, forward_compat_unsupported, gpu_unsupported_by_driver,
    fabric_not_ready, uvm_unavailable, driver_needed, start_failed,
    // Access to the GPU
    no_gpu, devices_hidden, container_without_gpu, device_permission, device_busy, forked_after_init,
    unsupported_platform, invalid_device, unknown_gpu, mig_without_instance, mps_unavailable, address_space, sandboxed,
    unusable_nodes,
    // Running
    watchdog, launch_empty, launch_block_too_large, launch_grid_too_large, launch_shared_memory, launch_registers,
    launch_cluster, launch_cooperative_too_large, kernel_fault, out_of_memory, call_failed,
    // The check itself
    no_code_checked, not_verified, harmless_message, unreadable_input, usage);
// clang-format on

CUDAFIT_END_NAMESPACE
