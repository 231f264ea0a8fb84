// Compiles a kernel with NVRTC for the current GPU, loads it, and checks a launch against its limits.
#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <cudafit/device.hpp>
#include <cudafit/error_check.hpp>
#include <cudafit/runtime.hpp>
#include <cudafit/value_types.hpp>
#include <iostream>
#include <string>

// Occupancy is constexpr, so a budget can be stated in the source.
static_assert(cudafit::launch_limits{{9, 0}, {64}}.get_occupancy(256).blocks_per_multiprocessor == 4);

namespace {

std::string compile_source(const char* source, cudafit::target target) {
  const std::string architecture_option = "-arch=" + to_string(target);
  const char* const options[] = {architecture_option.c_str()};
  const bool is_ptx = target.kind == cudafit::code_kind::ptx;
  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  nvrtcCreateProgram(&program, source, "fill.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 1, options) == NVRTC_SUCCESS)
    (is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, &size);
  std::string image(size, '\0');
  if (size != 0) (is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, image.data());
  nvrtcDestroyProgram(&program);
  return image;
}

}  // namespace

int main() {
  int driver_number = 0;
  cudafit::cuda_version toolkit;
  CUDAFIT_CHECK(cudaSetDevice(0));
  CUDAFIT_CHECK(cudaDriverGetVersion(&driver_number));
  nvrtcVersion(&toolkit.major_version, &toolkit.minor_version);
  const cudafit::cuda_version driver{driver_number / 1000, driver_number % 1000 / 10};

  const cudafit::device& gpu = cudafit::get_current_device();
  const cudafit::target target = cudafit::select_compile_target(gpu.capability(), toolkit, driver);
  if (!target.is_known()) {
    std::cerr << "NVRTC " << toolkit << " has no target for " << gpu.capability() << " on a CUDA " << driver
              << " driver\n";
    return 1;
  }
  const std::string image =
      compile_source(R"(extern "C" __global__ void fill(int* data) { data[threadIdx.x] = 1; })", target);

  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  CUDAFIT_CHECK(cudaLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  CUDAFIT_CHECK(cudaLibraryGetKernel(&kernel, library, "fill"));
  const cudafit::kernel_limits limits = cudafit::limits_of(kernel, gpu);
  limits.check(128, 256).exit_if_failed();
  std::cout << target << ": " << limits.limits().get_occupancy(256).blocks_per_multiprocessor
            << " blocks per multiprocessor\n";
}
