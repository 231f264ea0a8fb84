// On a real GPU: typed queries against the driver, the runtime and the table; and that a check leaves no trace.
#include <cuda.h>

#include <cstdio>
#include <cudafit/cudafit.hpp>
#include <cudafit/detail/base/strings.hpp>
#include <cudafit/runtime.hpp>
#include <utility>

namespace {

using namespace cudafit;

int compared = 0;
int wrong = 0;

void expect(bool holds, const char* what, int id = 0) {
  ++compared;
  if (!holds) ++wrong, std::printf("wrong: %s %d\n", what, id);
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

template <int Id>
void compare_attribute(const device& gpu, const device& from_properties) {
  int real = 0;
  const bool known = cuDeviceGetAttribute(&real, static_cast<CUdevice_attribute>(Id), 0) == CUDA_SUCCESS;
  const auto ours = gpu.try_get<attribute<int, Id>>();
  expect(ours.has_value() == known && ours.value_or(real) == real, "attribute", Id);
  expect(from_properties.try_get<attribute<int, Id>>().value_or(real) == real, "property", Id);
}

template <int... Id>
void compare_attributes(const device& gpu, const device& from_properties, std::integer_sequence<int, Id...>) {
  (compare_attribute<Id + 1>(gpu, from_properties), ...);
}

__global__ void crash(int* nowhere) { *nowhere = 1; }

}  // namespace

int main() {
  require();
  const device& gpu = devices()[0];
  unsigned flags = 0;
  int active = -1;
  cuDevicePrimaryCtxGetState(0, &flags, &active);
  EXPECT(active == 0);

  cudaDeviceProp properties;
  CUDAFIT_CHECK(cudaGetDeviceProperties(&properties, 0));
  const device view = device_of(properties);
  compare_attributes(gpu, view, std::make_integer_sequence<int, 170>());
  EXPECT(gpu.name() == properties.name && gpu.uuid() == view.uuid() && gpu.memory() == properties.totalGlobalMem);
  char address[32];
  CUDAFIT_CHECK(cuDeviceGetPCIBusId(address, sizeof address, 0));
  EXPECT(gpu.pci_address() == detail::to_lowercase(address));

  const device_limits real = gpu.limits();
  const device_limits table = limits_of(gpu.capability());
  EXPECT(real.block == table.block && real.grid == table.grid && real.threads_per_block == table.threads_per_block);
  EXPECT(real.threads_per_multiprocessor == table.threads_per_multiprocessor);
  EXPECT(real.blocks_per_multiprocessor == table.blocks_per_multiprocessor);
  EXPECT(real.registers_per_block == table.registers_per_block);
  EXPECT(real.registers_per_multiprocessor == table.registers_per_multiprocessor);
  EXPECT(real.shared_per_block == table.shared_per_block &&
         real.shared_per_block_opt_in == table.shared_per_block_opt_in);
  EXPECT(real.shared_per_multiprocessor == table.shared_per_multiprocessor);
  EXPECT(real.shared_reserved_per_block == table.shared_reserved_per_block);

  // The runtime's last error outlives a check, and a sticky error can still be explained.
  static_cast<void>(cudaSetDevice(9999));
  EXPECT(check().passed && cudaGetLastError() == cudaErrorInvalidDevice);
  crash<<<1, 1>>>(nullptr);
  const report causes = explain(cudaDeviceSynchronize());
  EXPECT(causes.findings.size() == 1 && causes.findings[0].code == finding_code::kernel_fault);

  std::printf("%d compared, %d wrong\n", compared, wrong);
  return wrong == 0 ? 0 : 1;
}
