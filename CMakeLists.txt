# This file is also read by consumers, so it works with CMake 3.18. cmake/own-build.cmake raises the minimum for the
# command, the tests and the benchmarks.
cmake_minimum_required(VERSION 3.18...4.4)

file(STRINGS include/cudafit/detail/base/config.hpp cudafit_version REGEX "define CUDAFIT_VERSION ")
string(REGEX MATCH "[0-9.]+" cudafit_version "${cudafit_version}")
project(cudafit VERSION ${cudafit_version} LANGUAGES CXX
        DESCRIPTION "Will this CUDA code run on this GPU, and if not, why?")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" cudafit_is_top_level)
option(CUDAFIT_BUILD_COMMAND "Build the cudafit command and libcudafit" ${cudafit_is_top_level})
option(CUDAFIT_BUILD_TESTS "Build the tests and the examples" ${cudafit_is_top_level})
option(CUDAFIT_BUILD_BENCH "Build the benchmarks" OFF)
option(CUDAFIT_INSTALL "Install the headers and the CMake package" ${cudafit_is_top_level})
option(CUDAFIT_WERROR "Treat warnings in cudafit's own programs as errors" OFF)

if(cudafit_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_library(cudafit INTERFACE)
add_library(cudafit::cudafit ALIAS cudafit)
target_include_directories(cudafit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# A consumer may have enabled only one of the two languages, or have an nvcc that is too old for C++17.
target_compile_features(cudafit INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>
                                          $<$<VERSION_GREATER_EQUAL:$<CUDA_COMPILER_VERSION>,11>:cuda_std_17>)
target_link_libraries(cudafit INTERFACE ${CMAKE_DL_LIBS})

include(cmake/cudafit-functions.cmake)
_cudafit_set_gate_paths("${PROJECT_SOURCE_DIR}/tools/gate" "${PROJECT_SOURCE_DIR}/include")
_cudafit_add_static_library("${PROJECT_SOURCE_DIR}/src/cudafit.cpp")
add_library(cudafit::static ALIAS cudafit_static)

if(CUDAFIT_INSTALL)
  include(cmake/install.cmake)
endif()
if(CUDAFIT_BUILD_COMMAND OR CUDAFIT_BUILD_TESTS OR CUDAFIT_BUILD_BENCH)
  include(cmake/own-build.cmake NO_POLICY_SCOPE)
endif()
if(CUDAFIT_BUILD_COMMAND)
  block()
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
    add_subdirectory(src/scan)
    add_subdirectory(src/c_api)
    add_subdirectory(tools/cudafit)
    add_subdirectory(python)
  endblock()
endif()
if(CUDAFIT_BUILD_TESTS OR CUDAFIT_BUILD_BENCH)
  include(cmake/optional-cuda.cmake)
endif()
if(CUDAFIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(CUDAFIT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
