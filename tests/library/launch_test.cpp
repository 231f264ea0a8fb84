#include "support.hpp"

namespace {

extent extent_in(std::string_view text) {
  const auto next = [&] { return std::stoull(std::string(detail::take_field(text, ","))); };
  return {next(), next(), next()};
}

}  // namespace

TEST_CASE("every recorded launch is predicted") {
  for (table_row entry : read_table("launches.tsv")) {
    const auto number = [&](const char* column) { return std::stoi(entry[column]); };
    const auto size = [&](const char* column) { return bytes{std::stoull(entry[column])}; };
    const kernel_traits kernel{number("registers"), size("static_shared"), number("kernel_max_threads"), size("opt_in"),
                               number("nonportable") != 0};
    const launch_config launch{extent_in(entry["grid"]),
                               extent_in(entry["block"]),
                               size("dynamic_shared"),
                               {std::max(1ULL, size("cluster_x").count)},
                               number("cooperative") != 0};
    const report judged = judge_launch(launch_limits{capability{9, 0}, kernel, 132}, launch, {13, 0});
    INFO(entry["kernel"], " ", entry["grid"], " ", entry["block"]);
    CHECK(get_predicted_error(judged) == number("result"));
    CHECK(judged.verdict != verdict::uncertain);
  }
}

TEST_CASE("a launch message has the number, the limit and a fix") {
  const launch_limits limits{capability{7, 0}};
  const std::string grid = judge_launch(limits, {{1, 70000}, {32}}).text();
  CHECK(grid.find("grid.y is 70000, and the limit is 65535") != std::string::npos);
  CHECK(grid.find("grid-stride loop") != std::string::npos);
  CHECK(judge_launch(limits, {{1}, {32}, kibibytes(64)}).text().find("MaxDynamicSharedMemorySize, 65536)") !=
        std::string::npos);
  CHECK(get_predicted_error(judge_launch(limits, {{0}, {32}}, {12, 9})) == 9);
}

TEST_CASE("a cooperative launch that lacks a resource gets error 720") {
  const launch_limits limits{capability{9, 0}, {128}, 132};
  CHECK(get_predicted_error(judge_launch(limits, {{2}, {513}, {}, {}, true})) == 720);
  CHECK(get_predicted_error(judge_launch(limits, {{2}, {32}, kibibytes(64), {}, true})) == 720);
  const launch_limits lowered{capability{9, 0}, {32, {}, 0, {1000}}, 132};
  CHECK(get_predicted_error(judge_launch(lowered, {{2}, {32}, kibibytes(32), {}, true})) == 1);
  CHECK(get_predicted_error(judge_launch(lowered, {{2000}, {32}, kibibytes(32), {}, true})) == 720);
}

TEST_CASE("sizes that overflow are too large, and a missing fact is uncertain") {
  const launch_limits limits{capability{9, 0}};
  CHECK(limits.check({{1}, {1ULL << 32U, 1ULL << 32U}}).violates(launch_result::block_too_large));
  CHECK(judge_launch(limits, {{500}, {32}, {}, {}, true}).verdict == verdict::uncertain);
  const launch_limits rubin{capability{10, 7}, {0, {}, 0, kibibytes(227)}};
  CHECK(judge_launch(rubin, {1, 32, kibibytes(227)}).verdict == verdict::runs);
  CHECK(!judge_launch(launch_limits{capability{10, 7}, {0, {}, 0, kibibytes(300)}}, {1, 32, kibibytes(100)}));
}
