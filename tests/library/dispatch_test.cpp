#include <cudafit/kernel_limits.hpp>
#include <cudafit/value_types.hpp>
#include <format>
#include <set>
#include <unordered_set>

#include "support.hpp"

TEST_CASE("the compile target is the best SASS, else PTX that the driver accepts") {
  const auto select = [](capability gpu, cuda_version toolkit, cuda_version driver = {}) {
    const target selected = select_compile_target(gpu, toolkit, driver);
    return selected.is_known() ? to_string(selected) : "none";
  };
  CHECK(select({8, 6}, {12, 4}) == "sm_86");
  CHECK(select({9, 0}, {12, 0}) == "sm_90a");
  CHECK(select({9, 0}, {11, 8}) == "sm_90");
  CHECK(select({8, 9}, {11, 4}) == "sm_86");
  CHECK(select({10, 3}, {12, 8}) == "sm_100");
  CHECK(select({10, 7}, {13, 0}) == "sm_103f");
  CHECK(select({12, 0}, {12, 4}, {12, 8}) == "compute_90");
  CHECK(select({9, 0}, {12, 9}, {12, 2}) == "sm_90a");
  CHECK(select({9, 0}, {11, 7}, {11, 6}) == "none");
  CHECK(select({9, 0}, {13, 0}, {12, 8}) == "none");
  CHECK(select({7, 0}, {13, 0}) == "none");
  CHECK(select({15, 0}, {13, 0}) == "compute_121");
}

TEST_CASE("the compiled target for a GPU is the highest that is not above it") {
  constexpr auto targets = detail::make_compiled_targets<750, 860, 1000>();
  static_assert(targets.select({8, 9}) == target{"compute_86"});
  CHECK(targets.select({8, 0}) == target{"compute_75"});
  CHECK(targets.select({12, 0}) == target{"compute_100"});
  CHECK_FALSE(targets.select({7, 0}).is_known());
  CHECK(CUDAFIT_COMPILED_TARGETS.size() == 0);
}

TEST_CASE("occupancy names the resource that limits it") {
  const auto get_limit = [](kernel_traits kernel, unsigned block_size, bytes dynamic_shared = {}) {
    return launch_limits{{9, 0}, kernel}.get_occupancy(block_size, dynamic_shared).limited_by;
  };
  kernel_traits with_barriers{16};
  with_barriers.barriers = 16;
  CHECK(get_limit({32}, 256) == occupancy_limit::threads);
  CHECK(get_limit({32}, 32) == occupancy_limit::blocks);
  CHECK(get_limit({64}, 256) == occupancy_limit::registers);
  CHECK(get_limit({32}, 256, kibibytes(40)) == occupancy_limit::shared_memory);
  CHECK(get_limit(with_barriers, 64) == occupancy_limit::barriers);
  CHECK(launch_limits{{9, 0}}.get_occupancy(256, {~0ULL}).blocks_per_multiprocessor == 0);
}

TEST_CASE("value types are ordered, hashed and printed") {
  CHECK(target{"sm_90a"} > target{"sm_90"});
  CHECK(driver_version{550} >= driver_version{535, 183, 1});
  CHECK(std::set<extent>{{1, 2}, {2, 1}, {1, 2}}.size() == 2);
  CHECK(std::unordered_set<driver_version>{{535}, {535, 183, 1}}.size() == 1);
  CHECK(std::unordered_set<capability>{{8, 6}, {6, 8}, {8, 6}}.size() == 2);
  CHECK(std::hash<target>()(target{"sm_90"}) != std::hash<target>()(target{"sm_90a"}));
  std::ostringstream text;
  text << capability{8, 6} << ' ' << target{"sm_90a"} << ' ' << extent{32, 8} << ' ' << kibibytes(1) << ' '
       << feature::fp8;
  CHECK(text.str() == "8.6 sm_90a 32x8x1 1024 fp8");
  CHECK(std::format("{:>6} {} {}", cuda_version{12, 4}, architecture::ada, verdict::jit) == "  12.4 Ada jit");
}

TEST_SUITE("live") {
  TEST_CASE("the current device and peer access come from the driver") {
    CHECK(get_current_device() == devices()[0]);
    CHECK(devices()[0].has_peer_access_to(devices()[1]));
    CHECK_FALSE(devices()[0].has_peer_access_to(devices()[0]));
  }

  TEST_CASE("limits_of reads a driver function and a library kernel") {
    int attributes[15] = {256, 1000, 0, 0, 200, 80, 90, 0, 48152};
    for (const kernel_limits& limits : {limits_of(reinterpret_cast<CUfunc_st*>(attributes), devices()[0]),
                                        limits_of(reinterpret_cast<CUkern_st*>(attributes), devices()[0])}) {
      CHECK(limits.get_virtual_target() == target{"compute_80"});
      CHECK(static_cast<bool>(limits.check(1, 256, 48152)));
      CHECK(limits.check(1, 257).report().findings.at(0).code == finding_code::launch_registers);
      CHECK_THROWS_AS(limits.check(1, 32, 48153).throw_if_failed(), check_failed);
    }
    const report missing = limits_of(static_cast<CUfunc_st*>(nullptr), devices()[0]).check(1, 1).report();
    CHECK(missing.findings.at(0).code == finding_code::no_kernel_image);
  }
}
