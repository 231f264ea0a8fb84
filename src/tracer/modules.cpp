#include "modules.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <span>

namespace cudafit::tracer {
namespace {

bool is_instrumentation(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("libcudafit_tracer") || name.starts_with("libcupti") || name.starts_with("libcuda.so");
}

}  // namespace

std::string get_absolute_path(const char* path) {
  std::array<char, PATH_MAX> resolved{};
  if (*path == 0) return ::realpath("/proc/self/exe", resolved.data()) != nullptr ? resolved.data() : "";
  return *path != '/' && ::realpath(path, resolved.data()) != nullptr ? resolved.data() : path;
}

call_stack capture_call_stack() {
  std::array<void*, 32> frames{};
  call_stack stack(frames.begin(), frames.begin() + ::backtrace(frames.data(), frames.size()));
  return stack;
}

module_list::module_list() {
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* output) {
        module_range range{get_absolute_path(info->dlpi_name), info->dlpi_addr, UINTPTR_MAX, 0};
        for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          range.begin = std::min(range.begin, range.bias + segment.p_vaddr);
          range.end = std::max(range.end, range.bias + segment.p_vaddr + segment.p_memsz);
        }
        if (range.path.starts_with('/')) static_cast<std::vector<module_range>*>(output)->push_back(std::move(range));
        return 0;
      },
      &modules_);
}

std::vector<std::string> module_list::get_paths() const {
  std::vector<std::string> paths;
  paths.reserve(modules_.size());
  for (const module_range& range : modules_) paths.push_back(range.path);
  return paths;
}

const module_list::module_range* module_list::find_module(const void* address) const {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  const auto found = std::ranges::find_if(
      modules_, [&](const module_range& range) { return range.begin <= value && value < range.end; });
  return found != modules_.end() ? &*found : nullptr;
}

std::string module_list::format_location(const void* address) const {
  const module_range* range = find_module(address);
  if (range == nullptr) return {};
  return std::to_string(reinterpret_cast<std::uintptr_t>(address) - range->bias) + " " + range->path;
}

void module_list::add_frames(event_text& event, const call_stack& stack) const {
  constexpr int max_frame_count = 12;
  int frame_count = 0;
  for (const void* return_address : stack) {
    // A call that does not return can be the last instruction of its function.
    const void* call_address = static_cast<const char*>(return_address) - 1;
    const module_range* range = find_module(call_address);
    if (range == nullptr || is_instrumentation(range->path)) continue;
    event.add("frame", format_location(call_address));
    if (++frame_count == max_frame_count) break;
  }
}

}  // namespace cudafit::tracer
