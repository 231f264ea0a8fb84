// Single calls, beside their peers. Every input passes through DoNotOptimize, so no result is folded away.
#include <benchmark/benchmark.h>
#include <cuda.h>

#include <cudafit/cudafit.hpp>
#include <cudafit/runtime.hpp>

#if __has_include(<cuda/devices>)
#include <cuda/devices>
#endif

namespace {

using benchmark::DoNotOptimize;

__global__ void kernel() {}

template <class Call>
void measure(const char* name, Call call) {
  benchmark::RegisterBenchmark(name, [call](benchmark::State& state) {
    for (auto _ : state) DoNotOptimize(call());
  });
}

template <class Value>
Value hidden(Value value) {
  DoNotOptimize(value);
  return value;
}

}  // namespace

int main(int count, char** words) {
  using namespace cudafit;
  require();
  const device* const gpu = &devices()[0];
  static const kernel_limits limits = limits_of(kernel, *gpu);

  measure("attribute", [=] { return hidden(gpu)->get<attr::multiprocessor_count>(); });
  measure("capability", [=] { return hidden(gpu)->capability(); });
  measure("feature", [=] { return hidden(gpu)->supports(feature::bf16); });
  measure("cuDeviceGetAttribute", [] {
    int value = 0;
    cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
    return value;
  });
#if __has_include(<cuda/devices>)
  measure("cccl", [] { return cuda::devices[0].attribute(cuda::device_attributes::multiprocessor_count); });
#endif
  measure("launch", [] {
    return static_cast<bool>(
        hidden(&limits)->check({hidden(64U), hidden(8U)}, {hidden(32U), hidden(8U)}, hidden(128U)));
  });
  measure("cudaFuncGetAttributes", [] {
    cudaFuncAttributes read;
    return cudaFuncGetAttributes(&read, kernel);
  });

  // These have no peer.
  measure("limits_of(kernel)", [=] { return limits_of(kernel, *gpu).limits().get_max_threads(); });
  measure("runs_on",
          [] { return static_cast<bool>(runs_on(target{code_kind::sass, {hidden(8), 0}}, {8, hidden(6)})); });
  measure("check, again", [] { return check().passed; });
  measure("explain", [] { return explain(702).passed; });
  measure("judge", [] { return judge({imagine_binary({target{"sm_80"}})}, imagine_machine({{9, 0}})).text(); });
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
}
