// Prints each GPU's free memory and peers, and counts the GPUs by compute capability. It creates no context.
#include <cudafit/device.hpp>
#include <cudafit/value_types.hpp>
#include <iostream>
#include <unordered_map>

int main() {
  std::unordered_map<cudafit::capability, int> gpu_counts;
  for (const cudafit::device& gpu : cudafit::devices()) {
    ++gpu_counts[gpu.capability()];
    std::cout << "GPU " << gpu.ordinal() << (gpu == cudafit::get_current_device() ? " (current): " : ": ")
              << gpu.architecture();
    if (const auto free_memory = gpu.get_free_memory()) std::cout << ", " << *free_memory << " bytes free";
    for (const cudafit::device& peer : cudafit::devices())
      if (gpu.has_peer_access_to(peer)) std::cout << ", can access GPU " << peer.ordinal();
    std::cout << '\n';
  }
  for (const auto& [capability, count] : gpu_counts)
    std::cout << count << " of compute capability " << capability << '\n';
}
