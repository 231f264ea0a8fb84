#include <cudafit/coverage.hpp>
#include <cudafit/detail/parsers/product_name.hpp>
#include <cudafit/plan.hpp>
#include <cudafit/product.hpp>
#include <cudafit/tables/chip_features.hpp>
#include <random>

#include "support.hpp"

namespace {

bool covers(const std::vector<target>& targets, const std::vector<capability>& gpus) {
  return !targets.empty() && judge({imagine_binary(targets)}, imagine_machine(gpus)).verdict == verdict::runs;
}

std::vector<gpu_specification> specify_gpus(const std::vector<capability>& gpus) {
  std::vector<gpu_specification> specifications;
  specifications.reserve(gpus.size());
  for (const capability gpu : gpus) specifications.push_back({gpu});
  return specifications;
}

}  // namespace

TEST_CASE("planned targets cover any set of GPUs natively, and a minimal plan has none to spare") {
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    std::vector<capability> gpus(1 + random() % 8);
    for (capability& gpu : gpus) gpu = capabilities.rows[random() % std::size(capabilities.rows)].compute;
    INFO(detail::join(gpus));
    const std::vector<target> full = plan_targets(specify_gpus(gpus)).targets;
    CHECK(covers(full, gpus));
    CHECK(coverage_of({imagine_binary(full)}, future_gpu).verdict == verdict::jit);
    for (const target_syntax syntax :
         {target_syntax::nvcc, target_syntax::clang, target_syntax::cmake, target_syntax::torch, target_syntax::opencv,
          target_syntax::nccl, target_syntax::xla}) {
      const formatted_targets list = format_targets(full, syntax);
      if (syntax == target_syntax::torch && !list.error_message.empty()) continue;
      CHECK(detail::join(parse_targets(std::string(to_string(syntax)) + ":" + list.text).targets) ==
            detail::join(full));
    }

    const std::vector<target> minimal = plan_targets(specify_gpus(gpus), {{}, true}).targets;
    CHECK(covers(minimal, gpus));
    for (std::size_t i = 0; i < minimal.size(); ++i) {
      std::vector<target> fewer = minimal;
      fewer.erase(fewer.begin() + static_cast<int>(i));
      CHECK(!covers(fewer, gpus));
    }
  }
}

TEST_CASE("a toolkit that cannot build for a GPU says so") {
  CHECK(!plan_targets({{{6, 1}}}, {{13, 0}}));
  CHECK(!plan_targets({{{12, 0}}}, {{12, 4}}));
  CHECK(detail::join(plan_targets({{{8, 9}}}, {{11, 4}}).targets) == "sm_86, compute_86");
}

TEST_CASE("target lists are read in every tool's spelling") {
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, std::string>>{
           {"-gencode arch=compute_80,code=[sm_80,compute_80]", "sm_80 compute_80"},
           {"-arch=sm_86", "sm_86 compute_86"},
           {"--offload-arch=sm_80", "sm_80"},
           {"75;80-real;90a-real;120-virtual", "sm_75 sm_80 sm_90a compute_75 compute_120"},
           {"7.5;8.0 9.0a;12.0+PTX", "sm_75 sm_80 sm_90a sm_120 compute_120"},
           {"Ampere", "sm_80 sm_86 compute_86"},
           {"CUDA_ARCH_BIN=\"7.5 2.1(2.0)\" CUDA_ARCH_PTX=8.6", "sm_21 sm_75 compute_86"},
           {"-DKokkos_ARCH_AMPERE80=ON", "sm_80 compute_80"},
           {"xla:sm_80,compute_90", "sm_80 sm_90 compute_90"},
           {"['SM_80', 'sm_86']\r\n", "sm_80 sm_86"}})
    CHECK(detail::join(parse_targets(text).targets, " ") == expected);
  for (const char* text : {"native", "all", "sm_", "8.66", "banana"}) CHECK(parse_targets(text).error_message != "");
}

TEST_CASE("GPUs and drivers are known by the names that people use") {
  for (const auto& [name, expected] :
       std::initializer_list<std::pair<const char*, std::string>>{{"86", "8.6"},
                                                                  {"sm_120", "12.0"},
                                                                  {"rtx3090", "8.6"},
                                                                  {"NVIDIA A100-SXM4-80GB", "8.0"},
                                                                  {"A10G", "8.6"},
                                                                  {"gpu:v100:2", "7.0"},
                                                                  {"GeForce MX130", "5.0"},
                                                                  {"Jetson Orin Nano", "8.7"},
                                                                  {"NVIDIA RTX 5000 Ada Generation", "8.9"},
                                                                  {"TITAN X", "5.2, 6.1"},
                                                                  {"Radeon RX 570", ""}})
    CHECK(detail::join(detail::find_capabilities(name)) == expected);
  std::string error_message;
  CHECK(parse_driver("R535", error_message).release.branch == 535);
  CHECK(to_string(parse_driver("12.2", error_message).cuda) == "12.2");
  CHECK(!parse_driver("535.x", error_message).is_known());
}

TEST_CASE("a 7.5 GPU without tensor cores is recognized by its name") {
  for (const char* name : {"GeForce MX450", "mx550", "NVIDIA T1000 8GB", "Quadro T2000", "T400", "gtx1650", "1660 Ti"})
    CHECK_MESSAGE(!detail::chip_supports({7, 5}, 0, name, feature::tensor_fp16), name);
  for (const char* name : {"Tesla T4", "GRID T4-16Q", "RTX 2060", "Quadro RTX 4000", "g4dn.xlarge", ""})
    CHECK_MESSAGE(detail::chip_supports({7, 5}, 0, name, feature::tensor_fp16), name);
  CHECK(detail::chip_supports({8, 6}, 0, "RTX A1000", feature::tensor_fp16));
}
