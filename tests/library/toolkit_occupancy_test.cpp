#include <cuda_occupancy.h>

#include <random>

#include "support.hpp"

TEST_CASE("occupancy and the best block size equal those of cuda_occupancy.h") {
  std::mt19937 rng(12);  // NOLINT(cert-msc*, bugprone-random-generator-seed)
  const auto get_random = [&](unsigned long long limit) { return static_cast<int>(rng() % limit); };
  int capability_count = 0;
  for (const capability_traits& traits : capabilities) {
    const capability gpu = traits.compute;
    const device_limits device = limits_of(gpu);
    cudaOccDeviceProp properties;
    properties.computeMajor = gpu.major_version;
    properties.computeMinor = gpu.minor_version;
    properties.maxThreadsPerBlock = device.threads_per_block;
    properties.maxThreadsPerMultiprocessor = device.threads_per_multiprocessor;
    properties.regsPerBlock = device.registers_per_block;
    properties.regsPerMultiprocessor = device.registers_per_multiprocessor;
    properties.warpSize = 32;
    properties.sharedMemPerBlock = device.shared_per_block;
    properties.sharedMemPerMultiprocessor = device.shared_per_multiprocessor;
    properties.sharedMemPerBlockOptin = device.shared_per_block_opt_in;
    properties.reservedSharedMemPerBlock = device.shared_reserved_per_block;
    properties.numSms = 1;

    int round = 0;
    for (; round < 2000; ++round) {
      kernel_traits kernel{1 + get_random(static_cast<unsigned>(device.registers_per_thread))};
      kernel.static_shared = {get_random(2) == 0 ? 0 : rng() % device.shared_per_block};
      kernel.opt_in = {1 + rng() % (device.shared_per_block_opt_in - kernel.static_shared)};
      kernel.barriers = get_random(2) == 0 ? 1 : get_random(17);
      kernel.max_threads = 1 + get_random(1024);
      const launch_limits limits{gpu, kernel};
      const int block_size = 1 + get_random(get_random(2) == 0 ? 128 : 1024);
      const bytes dynamic_shared{rng() % (1 + (kernel.opt_in + 2000) / (1 + rng() % 16))};

      cudaOccFuncAttributes attributes;
      attributes.maxThreadsPerBlock = kernel.max_threads;
      attributes.numRegs = kernel.registers;
      attributes.sharedSizeBytes = kernel.static_shared;
      attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
      attributes.maxDynamicSharedSizeBytes = kernel.opt_in;
      attributes.numBlockBarriers = kernel.barriers;
      const cudaOccDeviceState state;
      cudaOccResult expected{};
      if (cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &properties, &attributes, &state, block_size,
                                                  dynamic_shared) == CUDA_OCC_ERROR_UNKNOWN_DEVICE)
        break;
      int grid_size = 0;
      int best_block_size = 0;
      cudaOccMaxPotentialOccupancyBlockSize(&grid_size, &best_block_size, &properties, &attributes, &state,
                                            dynamic_shared);
      INFO(to_string(gpu), " registers ", kernel.registers, " block ", block_size, " shared ",
           kernel.static_shared.count, " + ", dynamic_shared.count);
      REQUIRE(limits.get_occupancy(static_cast<unsigned>(block_size), dynamic_shared).blocks_per_multiprocessor ==
              expected.activeBlocksPerMultiprocessor);
      REQUIRE(limits.get_best_block_size(dynamic_shared) == best_block_size);
    }
    capability_count += round != 0 ? 1 : 0;
  }
  CHECK(capability_count >= 18);
}
