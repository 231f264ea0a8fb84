// Proves the constants and signatures that the library declares for itself against the toolkit's headers.
#include <cuda.h>

#include <cudafit/detail/driver/cuda.hpp>
#include <cudafit/detail/driver/nvml.hpp>
#include <cudafit/runtime.hpp>

#include "support.hpp"

#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

namespace {

/// Whether two parameters are passed alike: pointers to things of one size, or numbers of one size.
template <class Ours, class Theirs>
constexpr bool alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using pointee = std::remove_pointer_t<Ours>;
    if constexpr (std::is_same_v<pointee, detail::nvml_device>)
      return true;
    else
      return sizeof(pointee) == sizeof(std::remove_pointer_t<Theirs>);  // NOLINT(bugprone-sizeof-expression)
  } else {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> && sizeof(Ours) == sizeof(Theirs);
  }
}
template <class Ours, class Theirs>
constexpr bool same_call = false;
template <class... Ours, class Result, class... Theirs>
constexpr bool same_call<int (*)(Ours...), Result(Theirs...)> =
    sizeof(Result) == sizeof(int) && (alike<Ours, Theirs>() && ...);

#define SAME_CALL(ours, theirs) static_assert(same_call<decltype(detail::ours), decltype(theirs)>)
SAME_CALL(cuda_api::init, cuInit);
SAME_CALL(cuda_api::version, cuDriverGetVersion);
SAME_CALL(cuda_api::device_count, cuDeviceGetCount);
SAME_CALL(cuda_api::device, cuDeviceGet);
SAME_CALL(cuda_api::attribute, cuDeviceGetAttribute);
SAME_CALL(cuda_api::name, cuDeviceGetName);
SAME_CALL(cuda_api::uuid, cuDeviceGetUuid_v2);
SAME_CALL(cuda_api::memory, cuDeviceTotalMem_v2);
SAME_CALL(cuda_api::current_device, cuCtxGetDevice);

#if __has_include(<nvml.h>)
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // the older forms are those that every driver has
SAME_CALL(nvml_session::driver_release, nvmlSystemGetDriverVersion);
SAME_CALL(nvml_session::device_count, nvmlDeviceGetCount_v2);
SAME_CALL(nvml_session::device, nvmlDeviceGetHandleByIndex_v2);
SAME_CALL(nvml_session::name, nvmlDeviceGetName);
SAME_CALL(nvml_session::uuid, nvmlDeviceGetUUID);
SAME_CALL(nvml_session::pci, nvmlDeviceGetPciInfo_v3);
SAME_CALL(nvml_session::memory, nvmlDeviceGetMemoryInfo);
SAME_CALL(nvml_session::capability, nvmlDeviceGetCudaComputeCapability);
SAME_CALL(nvml_session::compute_mode, nvmlDeviceGetComputeMode);
SAME_CALL(nvml_session::processes, nvmlDeviceGetComputeRunningProcesses_v3);
SAME_CALL(nvml_session::mig_mode, nvmlDeviceGetMigMode);
SAME_CALL(nvml_session::mig_slots, nvmlDeviceGetMaxMigDeviceCount);
SAME_CALL(nvml_session::mig_instance, nvmlDeviceGetMigDeviceHandleByIndex);
SAME_CALL(nvml_session::fabric, nvmlDeviceGetGpuFabricInfo);
static_assert(offsetof(detail::nvml_pci, device_and_vendor) == offsetof(nvmlPciInfo_t, pciDeviceId));
static_assert(offsetof(detail::nvml_fabric, state) == offsetof(nvmlGpuFabricInfo_t, state));
static_assert(detail::nvml_insufficient_size == NVML_ERROR_INSUFFICIENT_SIZE);
static_assert(detail::nvml_fabric_not_started == NVML_GPU_FABRIC_STATE_NOT_STARTED);
static_assert(detail::nvml_fabric_in_progress == NVML_GPU_FABRIC_STATE_IN_PROGRESS);
#endif

static_assert(static_cast<int>(compute_mode::exclusive_process) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
static_assert(static_cast<int>(compute_mode::prohibited) == CU_COMPUTEMODE_PROHIBITED);
static_assert(static_cast<int>(write_ordering::all_devices) == CU_GPU_DIRECT_RDMA_WRITES_ORDERING_ALL_DEVICES);
static_assert(static_cast<int>(handle_type::win32_kmt) == CU_MEM_HANDLE_TYPE_WIN32_KMT);
static_assert(static_cast<int>(flush_option::memory_operations) == CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_MEMOPS);

}  // namespace

TEST_CASE("every error that the runtime names is in the table") {
  for (int code = 1; code < 1000; ++code) {
    const std::string name = cudaGetErrorName(static_cast<cudaError_t>(code));
    if (!name.starts_with("cudaError")) continue;
    const error_info* known = find_error_info(static_cast<cuda_error>(code));
    REQUIRE_MESSAGE(known != nullptr, name);
    CHECK("cudaError" + std::string(known->runtime_name) == name);
  }
}

TEST_CASE("cudaDeviceProp has the same typed view") {
  cudaDeviceProp properties{};
  properties.major = 8;
  properties.minor = 6;
  properties.maxGridSize[1] = 65535;
  properties.sharedMemPerBlockOptin = 101376;
  const device gpu = device_of(properties);
  CHECK(gpu.architecture() == architecture::ampere);
  CHECK(gpu.get<attr::max_grid_dim>().y == 65535);
  CHECK(gpu.get<attr::max_shared_memory_per_block_optin>().count == 101376);
  CHECK(gpu.supports(feature::bf16));
}
