// The modules of the traced process, and call stacks as offsets into them. The command looks up the symbols.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "event_writer.hpp"

namespace cudafit::tracer {

using call_stack = std::vector<const void*>;

/// The command may have another working directory. An empty `path` is the program, as in the loader's list.
std::string get_absolute_path(const char* path);

/// The return addresses of the calling thread, innermost first.
call_stack capture_call_stack();

class module_list {
 public:
  /// Lists the modules that are loaded now.
  module_list();

  /// The absolute path of each module, the program first.
  std::vector<std::string> get_paths() const;

  /// "ADDRESS PATH", with the address as the module's file has it. Empty if no module contains `address`.
  std::string format_location(const void* address) const;

  /// Adds a `frame` field for each frame above the tracer, CUPTI and the driver.
  void add_frames(event_text& event, const call_stack& stack) const;

 private:
  struct module_range {
    std::string path;
    std::uintptr_t bias, begin, end;
  };
  const module_range* find_module(const void* address) const;

  std::vector<module_range> modules_;
};

}  // namespace cudafit::tracer
