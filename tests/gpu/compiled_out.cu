// Built with -arch=sm_80, so a newer GPU compiles the PTX, which lacks the bodies.
__global__ void hopper_kernel(float* output) {
#if __CUDA_ARCH__ >= 900
  *output = 5;
#endif
}

__global__ void trapping_kernel([[maybe_unused]] float* output) {
#if __CUDA_ARCH__ >= 900
  *output = 6;
#else
  __trap();
#endif
}

void launch_compiled_out(float* output) { hopper_kernel<<<1, 1>>>(output); }
void launch_trapping_stub(float* output) { trapping_kernel<<<1, 1>>>(output); }
