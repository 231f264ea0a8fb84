// A fake libcuda and NVML. It shares no code with the library, and replays the machine in these variables:
//   FAKE_DRIVER      "cuda=13000,init=0,release=580.178.04"; release=- keeps NVML from starting
//   FAKE_GPUS        "name=NVIDIA H200,cc=90,hidden=1|name=...,17=1"; a number as key sets that attribute
//   FAKE_ATTRIBUTES  a recording of every attribute, for those that are not set
//   FAKE_LOG         a file that gets the name of each slow or stateful call
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#ifdef _WIN32
#include <process.h>
#define EXPORTED extern "C" __declspec(dllexport) int
#else
#include <unistd.h>
#define EXPORTED extern "C" int
#endif

namespace {

std::string get_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

struct record {
  std::map<std::string, std::string> fields;
  explicit record(const std::string& text) {
    std::istringstream in(text);
    for (std::string key, value; std::getline(in, key, '=') && std::getline(in, value, ',');) fields[key] = value;
  }
  std::string get_text(const std::string& key) const { return fields.contains(key) ? fields.at(key) : ""; }
  int get_number(const std::string& key, int default_value = 0) const {
    return get_text(key).empty() ? default_value : std::stoi(get_text(key));
  }
};

struct fake_machine {
  record driver{get_variable("FAKE_DRIVER")};
  std::vector<record> gpus;
  std::vector<int> visible;
  std::map<int, int> recorded;

  fake_machine() {
    std::istringstream list(get_variable("FAKE_GPUS"));
    for (std::string text; std::getline(list, text, '|');) {
      if (record(text).get_number("hidden") == 0) visible.push_back(static_cast<int>(gpus.size()));
      gpus.emplace_back(text);
    }
    std::ifstream table(get_variable("FAKE_ATTRIBUTES"));
    std::string rest;
    std::getline(table, rest);
    for (int id = 0, error = 0, value = 0; table >> id >> error >> value >> rest;)
      if (error == 0) recorded[id] = value;
  }
};

const fake_machine& get_machine() {
  static const fake_machine instance;
  return instance;
}
const record& get_gpu(int handle) { return get_machine().gpus.at(static_cast<std::size_t>(handle)); }

std::atomic<int> initializing_pid{0};
int get_init_error() { return initializing_pid == getpid() ? 0 : 3; }

void log_call(const char* name) {
  if (!get_variable("FAKE_LOG").empty()) std::ofstream(get_variable("FAKE_LOG"), std::ios::app) << name << '\n';
}

template <class Value>
int write_result(Value* out, Value value) {
  *out = value;
  return 0;
}
int write_string(char* out, unsigned capacity, const std::string& text) {
  return std::snprintf(out, capacity, "%s", text.c_str()) < 0 ? 1 : 0;
}

// An NVML handle is the GPU's index plus one, and 100 more for each step to a MIG instance.
int get_gpu_index(std::size_t handle) { return static_cast<int>(handle % 100) - 1; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
EXPORTED cuInit(unsigned /*flags*/) {
  log_call("cuInit");
  if (initializing_pid != 0) return get_init_error();
  const int result = get_machine().driver.get_number("init", get_machine().visible.empty() ? 100 : 0);
  if (result == 0) initializing_pid = getpid();
  return result;
}
EXPORTED cuDriverGetVersion(int* out) {
  return get_machine().driver.get_number("init") == 34
             ? 34
             : write_result(out, get_machine().driver.get_number("cuda", 13000));
}
EXPORTED cuDeviceGetCount(int* out) {
  return get_init_error() != 0 ? get_init_error() : write_result(out, static_cast<int>(get_machine().visible.size()));
}
EXPORTED cuDeviceGet(int* out, int ordinal) {
  return write_result(out, get_machine().visible.at(static_cast<std::size_t>(ordinal)));
}
EXPORTED cuDeviceGetName(char* out, int capacity, int handle) {
  return write_string(out, static_cast<unsigned>(capacity), get_gpu(handle).get_text("name"));
}
EXPORTED cuDeviceTotalMem_v2(std::size_t* out, int handle) {
  return write_result(out, static_cast<std::size_t>(get_gpu(handle).get_number("mib", 8192)) << 20U);
}
EXPORTED cuDeviceGetUuid(unsigned char* out, int handle) {
  return std::memset(out, 0xa0 + handle, 16) == nullptr ? 1 : 0;
}
EXPORTED cuCtxGetDevice(int* out) {
  return get_machine().driver.get_text("current").empty()
             ? 201
             : write_result(out, get_machine().driver.get_number("current"));
}

EXPORTED cuDeviceCanAccessPeer(int* out, int handle, int peer_handle) {
  return write_result(out, handle != peer_handle ? 1 : 0);
}
// A function or kernel handle points to its attributes.
EXPORTED cuFuncGetAttribute(int* out, int id, const int* function) {
  return function == nullptr ? 209 : write_result(out, function[id]);
}
EXPORTED cuKernelGetAttribute(int* out, int id, const int* kernel, int /*handle*/) {
  return write_result(out, kernel[id]);
}

EXPORTED cuDeviceGetAttribute(int* out, int id, int handle) {
  if (id == 13) log_call("clock");
  const record& device = get_gpu(handle);
  const std::map<int, int> derived{{75, device.get_number("cc") / 10},
                                   {76, device.get_number("cc") % 10},
                                   {33, handle + 1},
                                   {34, 0},
                                   {50, 0},
                                   {139, device.get_number("pci") * 0x10000 + 0x10de}};
  if (!device.get_text(std::to_string(id)).empty()) return write_result(out, device.get_number(std::to_string(id)));
  if (derived.contains(id)) return write_result(out, derived.at(id));
  return get_machine().recorded.contains(id) ? write_result(out, get_machine().recorded.at(id)) : 1;
}

EXPORTED nvmlInit_v2() {
  log_call("nvmlInit");
  return get_machine().driver.get_text("release") == "-" ? 9 : 0;
}
EXPORTED nvmlShutdown() { return 0; }
EXPORTED nvmlSystemGetDriverVersion(char* out, unsigned capacity) {
  return write_string(out, capacity, get_machine().driver.get_text("release"));
}
EXPORTED nvmlDeviceGetCount_v2(unsigned* out) {
  return write_result(out, static_cast<unsigned>(get_machine().gpus.size()));
}
EXPORTED nvmlDeviceGetHandleByIndex_v2(unsigned index, std::size_t* out) {
  return write_result(out, std::size_t{index} + 1);
}
EXPORTED nvmlDeviceGetHandleByUUID(const char* uuid, std::size_t* out) {
  return write_result(out, static_cast<std::size_t>(uuid[5] - '0') + 1);
}
EXPORTED nvmlDeviceGetMemoryInfo(std::size_t handle, unsigned long long* total_and_free) {
  const record& device = get_gpu(get_gpu_index(handle));
  if (device.get_text("free").empty()) return 3;
  return write_result(total_and_free, static_cast<unsigned long long>(device.get_number("mib", 8192)) << 20U) +
         write_result(total_and_free + 1, static_cast<unsigned long long>(device.get_number("free")) << 20U);
}
EXPORTED nvmlDeviceGetName(std::size_t handle, char* out, unsigned capacity) {
  return write_string(out, capacity, get_gpu(get_gpu_index(handle)).get_text("name"));
}
EXPORTED nvmlDeviceGetComputeMode(std::size_t handle, int* out) {
  return write_result(out, get_gpu(get_gpu_index(handle)).get_number("20"));
}
EXPORTED nvmlDeviceGetMigMode(std::size_t handle, unsigned* out, unsigned* /*pending*/) {
  return write_result(out, get_gpu(get_gpu_index(handle)).get_text("mig").empty() ? 0U : 1U);
}
EXPORTED nvmlDeviceGetMaxMigDeviceCount(std::size_t handle, unsigned* out) {
  return write_result(out, static_cast<unsigned>(get_gpu(get_gpu_index(handle)).get_number("mig")));
}
EXPORTED nvmlDeviceGetMigDeviceHandleByIndex(std::size_t handle, unsigned index, std::size_t* out) {
  return write_result(out, handle + std::size_t{100} * (index + 1));
}

EXPORTED nvmlDeviceGetUUID(std::size_t handle, char* out, unsigned capacity) {
  std::string text = handle < 100 ? "GPU" : "MIG";
  for (const int octets : {4, 2, 2, 2, 6}) {
    text += '-';
    for (int i = 0; i < octets; ++i)
      text += {static_cast<char>('a' + handle / 100), static_cast<char>('0' + get_gpu_index(handle))};
  }
  return write_string(out, capacity, text);
}
EXPORTED nvmlDeviceGetPciInfo_v3(std::size_t handle, unsigned* fields) {
  return write_result(fields + 5, static_cast<unsigned>(handle)) + write_result(fields + 6, 0U);
}
EXPORTED nvmlDeviceGetCudaComputeCapability(std::size_t handle, int* major_version, int* minor_version) {
  return write_result(major_version, get_gpu(get_gpu_index(handle)).get_number("cc") / 10) +
         write_result(minor_version, get_gpu(get_gpu_index(handle)).get_number("cc") % 10);
}
EXPORTED nvmlDeviceGetComputeRunningProcesses_v3(std::size_t handle, unsigned* count, unsigned* pid) {
  return write_result(count, static_cast<unsigned>(get_gpu(get_gpu_index(handle)).get_number("held"))) +
         write_result(pid, 0x7fffffffU);
}
// NOLINTEND(readability-identifier-naming)
