// Prints the seconds per launch in a loop of argv[1] empty launches.
#include <chrono>
#include <cstdio>
#include <string>

__global__ void empty_kernel() {}

int main(int /*argc*/, char** argv) {
  const int launch_count = std::stoi(argv[1]);
  empty_kernel<<<1, 1>>>();
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launch_count; ++i) empty_kernel<<<1, 1>>>();
  const cudaError_t error = cudaDeviceSynchronize();
  std::printf("%g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / launch_count);
  return error == cudaSuccess ? 0 : 1;
}
