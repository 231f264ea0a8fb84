#pragma once

#include <dlfcn.h>

namespace cudafit::tracer {

/// Sets `function` to the symbol `name` of `library`, or to null. True if it exists.
template <class Function>
bool bind_symbol(void* library, const char* name, Function*& function) noexcept {
  function = library != nullptr ? reinterpret_cast<Function*>(::dlsym(library, name)) : nullptr;
  return function != nullptr;
}

}  // namespace cudafit::tracer
