// One kernel for each body class. The name's prefix is the expected class.
#include <cassert>
#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(int* data, int count)

__device__ __noinline__ void store_checked(int* data) {
  assert(data != nullptr);
  *data = 1;
}
__device__ __noinline__ void reject_device(const char* file, int line) {
  printf("%s:%d: no device code\n", file, line);
  __trap();
}

KERNEL(empty_plain) {}
KERNEL(empty_unreachable) { __builtin_unreachable(); }
KERNEL(trap_plain) { __trap(); }
KERNEL(trap_breakpoint) { __brkpt(); }
KERNEL(trap_with_message) {
  printf("%s:%d needs sm_%d\n", __FILE__, __LINE__, 90);
  __trap();
}
KERNEL(trap_with_guarded_message) {
  if (threadIdx.x == 0 && blockIdx.x == 0) printf("needs sm_90\n");
  __trap();
}
KERNEL(trap_in_function) { reject_device(__FILE__, __LINE__); }
KERNEL(assert_plain) { assert(false); }
KERNEL(assert_with_message) {
  printf("needs sm_90\n");
  assert(false && "unsupported");
}
KERNEL(print_plain) { printf("hello\n"); }
KERNEL(print_parameters) { printf("%p %d %d\n", data, count, threadIdx.x); }
KERNEL(code_store) { *data = 7; }
KERNEL(code_store_then_trap) {
  *data = 7;
  __trap();
}
KERNEL(code_conditional_trap) {
  if (count < 0) __trap();
}
KERNEL(code_conditional_assert) { assert(count > 0); }
KERNEL(code_early_return) {
  if (count > 0) return;
  __trap();
}
KERNEL(code_call) { store_checked(data); }
KERNEL(code_print_and_call) {
  printf("storing\n");
  store_checked(data);
}
KERNEL(code_atomic) { atomicAdd(data, 1); }
KERNEL(code_barrier) { __syncthreads(); }
KERNEL(code_sleep) { __nanosleep(count); }
KERNEL(code_spin) {
  const long long start = clock64();
  while (clock64() - start < count) {
  }
}
KERNEL(code_free) { free(data); }
extern "C" __global__ void empty_without_parameters() {}
