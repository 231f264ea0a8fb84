#include <random>

#include "support.hpp"

namespace {

std::vector<std::string> good_files() {
  const std::string fatbin = read_image("cuda13.0-sm_80+compute_80.fatbin");
  return {fatbin,
          read_image("cuda13.0-sm_80.cubin"),
          read_image("cuda12.0-sm_90a.cubin"),
          make_elf_library(fatbin),
          make_coff_file(fatbin, true),
          make_coff_file(fatbin, false)};
}

}  // namespace

TEST_CASE("each host format gives up its containers") {
  const std::string two =
      read_image("cuda13.0-sm_90.fatbin") + std::string(24, '\0') + read_image("cuda12.0-compute_50.fatbin");
  const std::string object = make_elf_library(two);
  const std::string long_name = "a_member_with_a_long_name.o";
  for (const std::string& data :
       {two, object, make_elf_library(two, ".nv_fatbin", 183), make_coff_file(two, true), make_coff_file(two, false),
        "!<arch>\n" + make_ar_member("a.obj/", make_coff_file(two, false)),
        "!<arch>\n" + make_ar_member("#1/27", long_name + object),
        "!<arch>\n" + make_ar_member("/", "index") + make_ar_member("//", long_name + "/\n") +
            make_ar_member("/0", object)}) {
    const binary file = inspect_text(data);
    CHECK(!file.error);
    CHECK(format_file_targets(file) == "sm_90 compute_50");
    CHECK(file.units.size() == 2);
    if (data.contains(long_name)) CHECK(file.units[0].origin == long_name);
  }
}

TEST_CASE("bare images name their own target") {
  CHECK(format_file_targets(inspect_text(read_image("cuda12.0-sm_90a.cubin"))) == "sm_90a");
  CHECK(format_file_targets(inspect_text(read_image("cuda13.0-sm_80.cubin"))) == "sm_80");
  CHECK(format_file_targets(inspect_text(read_image("cuda13.0-sm_100f.fatbin"))) == "sm_100f");
  CHECK(format_file_targets(inspect_text(read_image("cuda13.0-sm_80+lto_80.fatbin"))) == "sm_80 lto_80");
  const binary ptx = inspect_text("\xEF\xBB\xBF/* x */\r\n.version 8.4\r\n.target sm_90a, debug\r\n");
  CHECK(format_file_targets(ptx) == "compute_90a");
  CHECK(to_string(ptx.get_max_ptx_version()) == "8.4");
}

TEST_CASE("containers among constants are self-loaded, and one that fits is enough") {
  const binary file = inspect_text(
      make_elf_library("text" + read_image("cuda13.0-sm_75.fatbin") + read_image("cuda13.0-sm_90.fatbin"), ".rodata"));
  CHECK(file.units.empty());
  CHECK(file.self_loaded.size() == 2);
  CHECK(judge({file}, make_machine({9, 0})).verdict == verdict::runs);
  CHECK(judge({file}, make_machine({8, 0})).verdict == verdict::fails);
}

TEST_CASE("Mach-O is recognised, and other data is rejected with a cause") {
  CHECK(inspect_text(std::string("\xCF\xFA\xED\xFE") + std::string(60, '\0')).system == operating_system::macos);
  CHECK(inspect_text("").error.code == read_error_code::empty_file);
  CHECK(inspect_text("hello").error.code == read_error_code::unknown_format);
  CHECK(to_string(to_message(inspect_file("no such file").error)) == "No such file or directory");
}

TEST_CASE("every truncation of a good file is rejected") {
  for (const std::string& data : good_files()) {
    REQUIRE(!inspect_text(data).error);
    std::size_t accepted = 0;
    for (std::size_t size = 0; size < data.size(); ++size) accepted += inspect_bytes(data.data(), size).error ? 0U : 1U;
    CHECK(accepted == 0);
  }
}

TEST_CASE("random changes to a good file give a report, and never a pass for what could not be read") {
  std::mt19937 random(1);
  std::vector<std::string> files = good_files();
  files.push_back(read_image("cuda12.0-compute_80.ptx"));
  files.push_back("!<arch>\n" + make_ar_member("a.o/", files[3]));
  for (const std::string& good : files) {
    for (int round = 0; round < 500; ++round) {
      std::string data = good;
      for (int i = 0; i < 3; ++i)
        data[(random() % 400 + data.size() - 200) % data.size()] = static_cast<char>(random());
      const binary file = inspect_text(data);
      const report judged = judge({file}, make_machine({8, 6}, {580}));
      REQUIRE((!file.error || !judged.passed));
      REQUIRE(judged.json().back() == '\n');
    }
  }
}

TEST_CASE("a source that shrinks while it is read is an error") {
  struct shrinking final : detail::source {
    std::string data = make_elf_library(read_image("cuda13.0-sm_90.fatbin"));
    int reads_left = 0;
    std::uint64_t size() const override { return data.size(); }
    bool read(std::uint64_t offset, void* out, std::size_t count) override {
      return reads_left-- > 0 && data.copy(static_cast<char*>(out), count, offset) == count;
    }
  } input;
  for (int reads = 0; reads < 100; ++reads) {
    input.reads_left = reads;
    const binary file = detail::read_binary(input, "x", {});
    CHECK((!file.error ? format_file_targets(file) == "sm_90" : file.error.code == read_error_code::short_read));
  }
}
