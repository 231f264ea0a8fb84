// These run against the fake driver, which CTest sets up as a recorded H200 and a GPU newer than the tables.
#include <thread>

#include "support.hpp"

TEST_CASE("checks and queries may run at once" * doctest::test_suite("live")) {
  std::vector<int> usable(4);
  std::vector<std::thread> threads;
  threads.reserve(usable.size());
  for (int& count : usable)
    threads.emplace_back([&count] { count = static_cast<int>(check().usable_devices.size() + devices().size()); });
  for (std::thread& entry : threads) entry.join();
  CHECK(usable == std::vector<int>(4, 4));
}

TEST_CASE("attributes have their own types" * doctest::test_suite("live")) {
  REQUIRE(devices().size() == 2);
  const device& gpu = devices()[0];
  static_assert(std::is_same_v<decltype(gpu.get<attr::ecc_enabled>()), bool>);
  static_assert(std::is_same_v<decltype(gpu.get<attr::l2_cache_size>()), bytes>);
  CHECK(std::string(gpu.name()) == "NVIDIA H200");
  CHECK(std::string(gpu.uuid()) == "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0");
  CHECK(std::string(gpu.pci_address()) == "0000:01:00.0");
  CHECK(gpu.get<attr::multiprocessor_count>() == 132);
  CHECK(gpu.get<attr::clock_rate>().count == 1980000);
  CHECK(gpu.get<attr::compute_mode>() == compute_mode::shared);
  CHECK(to_string(gpu.get<attr::max_block_dim>()) == "1024x1024x64");
  CHECK(gpu.supports(feature::wgmma));
  CHECK(!gpu.try_get<attribute<int, 160>>());
  CHECK(!gpu.try_get<attribute<int, 9999>>());
}

TEST_CASE("a GPU newer than the tables is judged by the general rules" * doctest::test_suite("live")) {
  REQUIRE(devices().size() == 2);
  CHECK(devices()[1].architecture() == architecture::unknown);
  options settings;
  settings.files = {CUDAFIT_TEST_DATA "/images/cuda13.0-sm_90a+compute_90.fatbin"};
  const report judged = check(settings);
  CHECK(to_string(judged.selected(devices()[0])) == "sm_90a");
  CHECK(to_string(judged.selected(devices()[1])) == "compute_90");
}

TEST_CASE("an error is explained from this process" * doctest::test_suite("live")) {
  CHECK(explain(0).passed);
  CHECK(explain(702).findings.at(0).code == finding_code::watchdog);
}

TEST_CASE("a device past the end has no capability" * doctest::test_suite("live")) {
  CHECK(!devices()[99].capability().is_known());
}
