// The few types of CUPTI and CUDA that the tracer reads, so that it builds with no toolkit.
// tests/tracer/abi_test.cpp compares them with the toolkit's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cudafit::tracer::abi {

enum class domain : std::uint32_t { driver = 1, runtime = 2 };
enum class callback_site : std::uint32_t { enter = 0, exit = 1 };

inline constexpr int cupti_multiple_subscribers = 39;
inline constexpr int error_invalid_handle = 400;
inline constexpr int error_not_ready = 600;

/// The head of CUpti_CallbackData.
struct callback_data {
  callback_site site;
  const char* function_name;
  const void* parameters;
  const int* return_value;
  const char* symbol_name;  ///< valid for driver launches only: runtime 12.0 leaves an invalid pointer
  const void* context;
};

using callback_function = void (*)(void* user_data, domain, std::uint32_t callback_id, const callback_data*);
using log_callback_function = void (*)(void* user_data, int level, char* message, std::size_t length);

struct dim3 {
  unsigned x, y, z;
};

/// CUlaunchAttribute and cudaLaunchAttribute.
struct launch_attribute {
  enum : int { cooperative = 2, cluster_dimension = 4 };
  int id;
  alignas(8) dim3 value;  ///< `x` alone for `cooperative`
  char unused[52];
};

/// The head of the parameters of cuLaunchKernel and cuLaunchCooperativeKernel, and of CUDA_KERNEL_NODE_PARAMS.
struct driver_launch {
  const void* function;
  dim3 grid, block;
  unsigned shared_size;
};

/// CUDA_KERNEL_NODE_PARAMS_v2, where `kernel` counts if the function is null.
struct driver_kernel_node {
  driver_launch launch;
  const void* arguments;
  const void* extra;
  const void* kernel;
};

/// The head of CUgraphNodeParams.
struct driver_graph_node {
  enum : int { kernel_type = 0 };
  int type;
  int reserved[3];
  driver_kernel_node kernel;
};

/// The head of the parameters of cudaLaunchKernel and cudaLaunchCooperativeKernel.
struct runtime_launch {
  const void* function;
  dim3 grid, block;
  const void* arguments;
  std::size_t shared_size;
};

/// CUlaunchConfig with `unsigned`, and cudaLaunchConfig_t with `size_t`.
template <class Size>
struct launch_config {
  dim3 grid, block;
  Size shared_size;
  const void* stream;
  const launch_attribute* attributes;
  unsigned attribute_count;
};

/// The head of the parameters of cuLaunchKernelEx and cudaLaunchKernelExC.
template <class Size>
struct extended_launch {
  const launch_config<Size>* config;
  const void* function;
};

/// The parameters of cuFuncSetAttribute and cudaFuncSetAttribute.
struct set_function_attribute {
  const void* function;
  int attribute;
  int value;
};

/// The head of the parameters of cuKernelSetAttribute.
struct set_kernel_attribute {
  int attribute;
  int value;
  const void* kernel;
};

/// The parameters of cuModuleGetFunction and cuLibraryGetKernel.
struct kernel_lookup {
  const void* const* result;
  const void* module;
  const char* name;
};

/// CUfunction_attribute.
enum class function_attribute : int {
  max_threads = 0,
  static_shared = 1,
  registers = 4,
  max_dynamic_shared = 8,
  cluster_x = 11,
  cluster_y = 12,
  cluster_z = 13,
  nonportable_cluster = 14,
};

/// CUdevice_attribute.
enum class device_attribute : int { multiprocessor_count = 16, major_version = 75, minor_version = 76 };

}  // namespace cudafit::tracer::abi
