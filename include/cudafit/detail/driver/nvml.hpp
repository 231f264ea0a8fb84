// The NVML calls that cudafit makes. NVML sees hidden GPUs too, and leaves a later fork usable.
#pragma once

#include "../os/shared_library.hpp"

CUDAFIT_BEGIN_DETAIL

struct nvml_device;

struct nvml_pci {
  char legacy_address[16];
  unsigned domain, bus, slot, device_and_vendor, subsystem;
  char address[32];
};

struct nvml_memory {
  unsigned long long total, free, used;
};

struct nvml_fabric {
  unsigned char cluster[16];
  int status;
  unsigned clique;
  unsigned char state;
};

/// The first member of nvmlProcessInfo_t, padded to its full size.
struct nvml_process {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance, compute_instance;
};

inline constexpr int nvml_insufficient_size = 7;
inline constexpr unsigned char nvml_fabric_not_started = 1;
inline constexpr unsigned char nvml_fabric_in_progress = 2;

/// NVML, started for the lifetime of this object.
struct nvml_session {
  bool is_started = false;
  int (*init)() = nullptr;
  int (*shutdown)() = nullptr;
  int (*driver_release)(char* text, unsigned capacity) = nullptr;
  int (*device_count)(unsigned* count) = nullptr;
  int (*device)(unsigned index, nvml_device** handle) = nullptr;
  int (*device_by_uuid)(const char* uuid, nvml_device** handle) = nullptr;
  int (*name)(nvml_device*, char* text, unsigned capacity) = nullptr;
  int (*uuid)(nvml_device*, char* text, unsigned capacity) = nullptr;
  int (*pci)(nvml_device*, nvml_pci*) = nullptr;
  int (*memory)(nvml_device*, nvml_memory*) = nullptr;
  int (*capability)(nvml_device*, int* major_version, int* minor_version) = nullptr;
  int (*compute_mode)(nvml_device*, int* mode) = nullptr;
  int (*processes)(nvml_device*, unsigned* count, nvml_process*) = nullptr;
  int (*mig_mode)(nvml_device*, unsigned* current, unsigned* pending) = nullptr;
  int (*mig_slots)(nvml_device*, unsigned* count) = nullptr;
  int (*mig_instance)(nvml_device*, unsigned index, nvml_device** handle) = nullptr;
  int (*fabric)(nvml_device*, nvml_fabric*) = nullptr;

  CUDAFIT_COLD nvml_session() noexcept {
#ifdef _WIN32
    const shared_library library(L"nvml.dll");
#else
    const shared_library library("libnvidia-ml.so.1");
#endif
    library.bind(init, "nvmlInit_v2");
    library.bind(shutdown, "nvmlShutdown");
    library.bind(driver_release, "nvmlSystemGetDriverVersion");
    library.bind(device_count, "nvmlDeviceGetCount_v2");
    library.bind(device, "nvmlDeviceGetHandleByIndex_v2");
    library.bind(device_by_uuid, "nvmlDeviceGetHandleByUUID");
    library.bind(name, "nvmlDeviceGetName");
    library.bind(uuid, "nvmlDeviceGetUUID");
    library.bind(pci, "nvmlDeviceGetPciInfo_v3");
    library.bind(memory, "nvmlDeviceGetMemoryInfo");
    library.bind(capability, "nvmlDeviceGetCudaComputeCapability");
    library.bind(compute_mode, "nvmlDeviceGetComputeMode");
    library.bind(processes, "nvmlDeviceGetComputeRunningProcesses_v3");
    library.bind(processes, "nvmlDeviceGetComputeRunningProcesses");  // the same first member, and a shorter record
    library.bind(mig_mode, "nvmlDeviceGetMigMode");
    library.bind(mig_slots, "nvmlDeviceGetMaxMigDeviceCount");
    library.bind(mig_instance, "nvmlDeviceGetMigDeviceHandleByIndex");
    library.bind(fabric, "nvmlDeviceGetGpuFabricInfo");
    is_started = try_call(init);
  }
  ~nvml_session() {
    if (is_started) try_call(shutdown);
  }
  nvml_session(const nvml_session&) = delete;
  nvml_session& operator=(const nvml_session&) = delete;
};

CUDAFIT_END_DETAIL
