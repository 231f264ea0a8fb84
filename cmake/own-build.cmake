# The toolchain and the flags of the command, the tests and the benchmarks. None of this applies to consumers.
cmake_minimum_required(VERSION 4.4)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("#include <version>
  static_assert(__cpp_lib_expected && __cpp_lib_format);
  int main() {}" CUDAFIT_HAS_CXX23)
if(NOT CUDAFIT_HAS_CXX23)
  unset(CUDAFIT_HAS_CXX23 CACHE)
  message(FATAL_ERROR "The cudafit command needs C++23 with <expected> and <format>, as in GCC 13 or newer, and "
                      "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a "
                      "newer compiler. The library alone needs only C++17: -DCUDAFIT_BUILD_COMMAND=OFF "
                      "-DCUDAFIT_BUILD_TESTS=OFF.")
endif()

if(MINGW)
  add_link_options(-static)
endif()
add_library(cudafit_warnings INTERFACE)
target_compile_options(cudafit_warnings INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow>"
  "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>,$<BOOL:${CUDAFIT_WERROR}>>:-Werror>")

target_link_libraries(cudafit_static PRIVATE cudafit_warnings)
if(cudafit_is_top_level)
  set_target_properties(cudafit_static PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS ON)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
