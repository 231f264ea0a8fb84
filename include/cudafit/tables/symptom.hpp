// What a message in a log denotes, whichever project worded it.
#pragma once

#include "../detail/base/config.hpp"

CUDAFIT_BEGIN_DETAIL

/// A value below 1000 is the CUDA error of that number, and `none` leaves the error to speak for itself. Errors are
/// explained in the order of these groups, and within a group in the order of the log.
enum class symptom : short {
  none = 0,

  // Root causes of the errors that follow them
  device_assertion = 1000,
  index_assertion,
  kernel_trap,
  gpu_lost,

  // Explained by the rules in detail/rules/log_rules.hpp
  missing_library = 2000,
  missing_symbol,
  cudnn_version,
  outdated_library,
  extension_cuda_version,
  extension_torch_version,
  nvcc_target,
  ptxas_target,
  nvrtc_target,
  gcc_version,
  clang_version,
  msvc_version,
  framework_toolkit,
  architecture_list,
  architecture_range,
  ptx_version,
  driver_requirement,
  nvenc_version,
  shared_memory,
  allocation,
  cpu_only_build,

  // Explained by rows of tables/log_causes.hpp
  no_kernel_image,
  jit_fallback,
  no_driver,
  no_host_driver,
  driver_mismatch,
  forked_process,
  gpu_too_old,
  needs_bf16,
  needs_fp8,
  target_lacks_feature,
  target_lacks_suffix,
  hopper_only,
  unknown_to_framework,
  no_gpu_at_build,
  toolkit_not_found,
  old_nvcc,
  link_library,
  mixed_toolkits,
  libdevice_not_found,
  host_headers,
  nvcc_host_compiler_missing,
  torchvision_mismatch,
  extension_without_cuda,
  numpy_mismatch,
  mkl_mismatch,
  bitsandbytes_binary,
  missing_procedure,
  paging_file,
  specific_gpu,
  triton_launcher,
  engine_gpu,
  engine_version,
  tensorrt_gpu,
  cudnn_parts,
  kokkos_architecture,
  video_library,
  nvenc_sessions,
  nvenc_unsupported,
  no_container_runtime,
  container_runtime_error,
  container_mount_conflict,
  container_lost_gpu,
  wsl_no_adapter,
  kubernetes_no_resource,
  missing_device_node,
  permission_denied,
  access_blocked,
  module_rejected,
  module_variant,
  nouveau,
  jetson_permission,
  nccl_duplicate_gpu,
  nccl_shared_memory,
  nccl_nvls,
  nccl_locked_memory,

  // Statuses that name no cause, and often follow from an earlier error
  cuda_unavailable = 3000,
  library_start,
  library_execution,
  library_argument,
  library_unsupported,
  library_allocation,
  library_version,
  nccl_cuda,
  nccl_system,
  nccl_usage,
  nccl_remote,
  provider_unavailable,
  nvml_failure,
  attention_operator,
  triton_compiler,
  cutlass_internal,

  // Messages that need no action
  duplicate_registration = 4000,
  optional_library,
  numa_node,
  default_architectures,
  minor_version_difference,
  deprecated_target,
  slower_compilation,
  fallback_algorithm,
  older_target,

  // Facts that apply to every error of the log
  context = 5000,
};

/// What a log says about the program, anywhere in its text.
enum class log_context : unsigned char { python, conda, triton, nvrtc, container, hopper_kernel, gpu_in_use };

constexpr int get_symptom_group(symptom value) noexcept {
  const int number = static_cast<int>(value);
  return number < 1000 ? 2 : number / 1000;
}

constexpr bool is_root_cause(symptom value) noexcept { return get_symptom_group(value) == 1; }
constexpr bool is_vague(symptom value) noexcept { return get_symptom_group(value) == 3; }
constexpr bool is_harmless(symptom value) noexcept { return get_symptom_group(value) == 4; }

CUDAFIT_END_DETAIL
