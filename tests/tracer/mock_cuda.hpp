// The interface of the mock driver, with which traced_program.cpp simulates CUDA calls.
#pragma once

#include <functional>
#include <string>

#include "tracer/cuda_abi.hpp"

namespace cuda_abi = cudafit::tracer::abi;

/// What a CUfunction points to.
struct mock_kernel {
  const char* symbol;
  int registers = 16;
};

struct mock_function {
  cuda_abi::domain domain;
  unsigned callback_id;
  const char* name;
};

/// Loads the library in CUDA_INJECTION64_PATH, as cuInit does.
void initialize_driver();

/// Makes the callbacks of a call that returns `result`, with those of `nested_calls` between them.
void simulate_call(const mock_function& function, const void* parameters, int result,
                   const std::function<void()>& nested_calls = {});

void write_driver_log(std::string message);
