// Loads one of NVIDIA's or the system's libraries by name. It stays loaded: libcuda does not survive unloading.
#pragma once

#include "../base/config.hpp"
#include "win32.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

CUDAFIT_BEGIN_DETAIL

class shared_library {
 public:
#ifdef _WIN32
  /// Only the system directory is searched, so a DLL planted beside the program or in the working directory is not.
  explicit shared_library(const wchar_t* name) noexcept
      : handle_(LoadLibraryExW(name, nullptr, 0x800 /* LOAD_LIBRARY_SEARCH_SYSTEM32 */)) {}
#else
  explicit shared_library(const char* name) noexcept : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) dlerror();  // leave no stale error for the program to find
  }
#endif

  explicit operator bool() const noexcept { return handle_ != nullptr; }

  /// Sets `function` to the named symbol if it is still null and the library has one.
  template <class Function>
  void bind(Function*& function, const char* name) const noexcept {
    if (handle_ == nullptr || function != nullptr) return;
#ifdef _WIN32
    function = reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(handle_, name)));
#else
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
    if (function == nullptr) dlerror();
#endif
  }

 private:
#ifdef _WIN32
  HINSTANCE__* handle_;
#else
  void* handle_;
#endif
};

/// Calls a function that the library may lack. CUDA and NVML both return 0 for success.
template <class... Parameters, class... Arguments>
bool try_call(int (*function)(Parameters...), Arguments... arguments) noexcept {
  return function != nullptr && function(arguments...) == 0;
}

CUDAFIT_END_DETAIL
