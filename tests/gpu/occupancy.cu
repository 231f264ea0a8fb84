// On a real GPU: the resources that are read from this program's file, and seeded occupancy queries, against the
// driver.
#include <cstdio>
#include <cudafit/cudafit.hpp>
#include <cudafit/kernels.hpp>
#include <cudafit/runtime.hpp>
#include <map>
#include <random>

#define SEED 1
#include "../data/kernels/kernels.cu"

template <int BarrierIndex>
__global__ void use_barrier(float* data, int count) {
  if (count > 0) asm volatile("bar.sync %0;" ::"n"(BarrierIndex));
  if (count > 0) *data = 1;
}
__global__ void __launch_bounds__(256, 1, 4) bounded_cluster(float* data, int count) {
  if (count > 0) *data = 1;
}
#if CUDART_VERSION >= 13000
__global__ void __block_size__((64, 2, 1)) fixed_block(float* data, int count) {
  if (count > 0) *data = 1;
}
#endif

namespace {

using namespace cudafit;
using kernel_pointer = void (*)(float*, int);

int comparison_count = 0;
int mismatch_count = 0;

template <class Actual, class Expected>
void compare(const std::string& description, Actual actual, Expected expected) {
  ++comparison_count;
  if (static_cast<long long>(actual) == static_cast<long long>(expected) || ++mismatch_count > 30) return;
  std::printf("%s: cudafit %lld, driver %lld\n", description.c_str(), static_cast<long long>(actual),
              static_cast<long long>(expected));
}

void compare_attributes(const kernel_entry& entry, kernel_pointer kernel, const device& gpu) {
  cudaFuncAttributes attributes{};
  CUDAFIT_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  compare(entry.name + " registers", entry.registers.value(), attributes.numRegs);
  compare(entry.name + " static_shared", entry.static_shared.value(), attributes.sharedSizeBytes);
  compare(entry.name + " stack", entry.stack.value(), attributes.localSizeBytes);
  compare(entry.name + " max_threads", entry.max_threads.value(), attributes.maxThreadsPerBlock);
  int grid_size = 0;
  int block_size = 0;
  CUDAFIT_CHECK(cudaOccupancyMaxPotentialBlockSize(&grid_size, &block_size, kernel));
  if (!entry.required_block) compare(entry.name + " best_block_size", entry.best_block_size.value(), block_size);

  cudaFunction_t function = nullptr;
  cudaKernel_t handle = nullptr;
  CUDAFIT_CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(kernel)));
  CUDAFIT_CHECK(cudaGetKernel(&handle, kernel));
  for (const kernel_limits& limits : {limits_of(kernel, gpu), limits_of(function, gpu), limits_of(handle, gpu)}) {
    compare(entry.name + " limits_of threads", limits.limits().get_max_threads(), attributes.maxThreadsPerBlock);
    compare(entry.name + " limits_of shared", limits.limits().get_max_dynamic_shared(),
            attributes.maxDynamicSharedSizeBytes);
    compare(entry.name + " limits_of cluster", limits.limits().get_kernel_traits().required_cluster.x,
            entry.required_cluster.x);
    compare(entry.name + " virtual target", limits.get_virtual_target() == entry.virtual_target, true);
  }
}

void compare_occupancy(const kernel_entry& entry, kernel_pointer kernel, const device& gpu, std::mt19937& rng) {
  kernel_traits traits = to_kernel_traits(entry);
  const unsigned long long max_opt_in = launch_limits{gpu.capability(), traits}.get_max_opt_in();
  traits.opt_in = {1 + rng() % max_opt_in};
  CUDAFIT_CHECK(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(traits.opt_in)));
  const unsigned block_size = rng() % 2 == 0 ? 1 + rng() % 1024 : 1 + rng() % 128;
  const bytes dynamic_shared{rng() % 3 == 0 ? 0 : rng() % (1 + (traits.opt_in + 2000) / (1 + rng() % 8))};
  int block_count = 0;
  CUDAFIT_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&block_count, kernel, static_cast<int>(block_size),
                                                              dynamic_shared));
  compare(detail::format_text("{} block {} shared {} of {}", {entry.name, block_size, dynamic_shared, traits.opt_in}),
          launch_limits{gpu.capability(), traits}.get_occupancy(block_size, dynamic_shared).blocks_per_multiprocessor,
          block_count);
}

void compare_launch(const kernel_entry& entry, kernel_pointer kernel, const device& gpu, dim3 block,
                    unsigned cluster_size) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster_size, 1, 1};
  const cudaLaunchConfig_t config{dim3(8), block, 0, nullptr, &attribute, cluster_size > 1 ? 1U : 0U};
  const cudaError_t error = cudaLaunchKernelEx(&config, kernel, static_cast<float*>(nullptr), 0);
  static_cast<void>(cudaGetLastError());
  CUDAFIT_CHECK(cudaDeviceSynchronize());
  const report prediction =
      judge_launch(launch_limits{gpu.capability(), to_kernel_traits(entry)}, {8, block, {}, cluster_size},
                   {CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10});
  compare(detail::format_text("{} launch of block {} cluster {}", {entry.name, extent(block), cluster_size}),
          prediction ? cuda_error::success : prediction.findings[0].error, error);
}

void compare_free_memory(const device& gpu) {
  const bytes without_context = gpu.get_free_memory().value();
  std::size_t free_size = 0;
  std::size_t total_size = 0;
  CUDAFIT_CHECK(cudaMemGetInfo(&free_size, &total_size));
  compare("free memory", gpu.get_free_memory().value(), free_size);
  compare("free memory without a context, within 2 GiB", without_context - free_size < gibibytes(2), true);
}

}  // namespace

int main(int /*argument_count*/, char** arguments) {
  const device& gpu = get_current_device();
  compare_free_memory(gpu);
  compare("peer access to itself", gpu.has_peer_access_to(gpu), false);

  const std::map<std::string, kernel_pointer> kernels = {
      {"small", small},
      {"medium", medium},
      {"large", large},
      {"huge", huge},
      {"tiled", tiled},
      {"tiled_48k", tiled_48k},
      {"tiled_large", tiled_large},
      {"bounded", bounded},
      {"spilling", spilling},
      {"clustered", clustered},
      {"dynamic_shared", dynamic_shared},
      {"stack_array", stack_array},
      {"bounded_cluster", bounded_cluster},
      {"use_barrier<2>", use_barrier<2>},
      {"use_barrier<6>", use_barrier<6>},
      {"use_barrier<15>", use_barrier<15>},
#if CUDART_VERSION >= 13000
      {"fixed_block", fixed_block},
#endif
  };
  std::mt19937 rng(12);
  for (const auto& [name, kernel] : kernels) {
    const kernel_entry entry = list_kernels(arguments[0], {{name}, gpu.capability()}).kernels.at(0);
    compare_attributes(entry, kernel, gpu);
    if (entry.required_block || entry.max_cluster_size != 0)
      for (const dim3 block : {dim3(1), dim3(64), dim3(128), dim3(64, 2), dim3(512)})
        for (const unsigned cluster_size : {1U, 4U, 8U}) compare_launch(entry, kernel, gpu, block, cluster_size);
    for (int round = 0; round < 625; ++round) compare_occupancy(entry, kernel, gpu, rng);
  }
  std::printf("%d comparisons, %d wrong\n", comparison_count, mismatch_count);
  return mismatch_count == 0 ? 0 : 1;
}
