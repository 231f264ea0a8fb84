#include <cudafit/build.hpp>

__global__ void fence_and_store(int* data) {
#if CUDAFIT_HAS_FEATURE(wgmma)
  asm volatile("wgmma.fence.sync.aligned;");
  *data = 1;
#endif
}
