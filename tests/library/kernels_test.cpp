#include <cudafit/detail/formats/image_kernels.hpp>
#include <cudafit/detail/rules/kernel_patterns.hpp>
#include <cudafit/kernels.hpp>
#include <random>

#include "support.hpp"

namespace {

std::vector<kernel_info> read_ptx_kernels(std::string_view text) {
  read_error error;
  std::vector<kernel_info> kernels = detail::read_kernels(text, target{"compute_80"}, error);
  REQUIRE_FALSE(error);
  return kernels;
}

kernel_body classify_ptx(const std::string& body) {
  return read_ptx_kernels(".entry k(.param .u64 p) {" + body + "}").at(0).body;
}

}  // namespace

TEST_CASE("every recorded kernel has the driver's resources and occupancy") {
  for (const std::string name : {"kernels/kernels-cuda12.0", "kernels/kernels-cuda13.0"}) {
    const std::string cubin = read_recording(name + ".cubin");
    for (table_row expected : read_table(name + ".tsv")) {
      INFO(name, " ", expected["kernel"], " ", expected["block"], " ", expected["dynamic_shared"]);
      const auto get_number = [&](const char* column) { return std::stoull(expected[column]); };
      const kernel_list list =
          list_kernels(cubin.data(), cubin.size(),
                       {{expected["kernel"]}, {9, 0}, get_number("block"), {get_number("dynamic_shared")}});
      REQUIRE(list.kernels.size() == 1);
      const kernel_entry& kernel = list.kernels[0];
      CHECK(kernel.registers.value() == get_number("registers"));
      CHECK(kernel.static_shared.value() == get_number("static_shared"));
      CHECK(kernel.stack.value() == get_number("local"));
      CHECK(kernel.max_threads.value() == get_number("max_threads"));
      CHECK(kernel.occupancy.value().blocks_per_multiprocessor == get_number("blocks_per_multiprocessor"));
    }
  }
}

TEST_CASE("a truncated cubin is an error, and a mutated one is an error or a list") {
  const std::string cubin = read_recording("kernels/kernels-cuda13.0.cubin");
  for (std::size_t size = 1; size < cubin.size(); size += 997) {
    const kernel_list list = list_kernels(cubin.data(), size);
    CHECK(list.kernels.empty());
    CHECK(list.findings.at(0).code == finding_code::unreadable_input);
  }
  std::mt19937 rng(12);  // NOLINT(cert-msc*, bugprone-random-generator-seed)
  int error_count = 0;
  for (int round = 0; round < 500; ++round) {
    std::string mutated = cubin;
    for (int index = 0; index < 8; ++index)  // the tables are at the two ends
      mutated[rng() % 2 == 0 ? rng() % 12000 : cubin.size() - 1 - rng() % 6000] = static_cast<char>(rng());
    const kernel_list list = list_kernels(mutated.data(), mutated.size());
    CHECK(list.kernels.empty() != list.findings.empty());
    error_count += list.findings.has_error() ? 1 : 0;
  }
  CHECK(error_count > 50);
}

TEST_CASE("PTX bodies are classified by the paths that leave them") {
  CHECK(classify_ptx("") == kernel_body::empty);
  CHECK(classify_ptx(".reg .b32 %r<2>; /* trap; } */ // st.global {\n ret;") == kernel_body::empty);
  CHECK(classify_ptx(".loc 1 2 3\n trap; ret;") == kernel_body::trap);
  CHECK(classify_ptx("@%p bra A; call (r), vprintf, (a, b); A: trap; ret;") == kernel_body::trap);
  CHECK(classify_ptx("call __assertfail, (a); ret;") == kernel_body::assertion);
  CHECK(classify_ptx("call.uni (r), vprintf, (a, b); ret;") == kernel_body::print);
  CHECK(classify_ptx("@%p trap; ret;") == kernel_body::code);
  CHECK(classify_ptx("@!%p ret; trap;") == kernel_body::code);
  CHECK(classify_ptx("@%p bra A; trap; A: ret;") == kernel_body::code);
  CHECK(classify_ptx("A: bra A;") == kernel_body::code);
  CHECK(classify_ptx("st.global.u32 [%rd1], 1; trap;") == kernel_body::code);
  CHECK(classify_ptx("st.u32 [%rd1], 1; ret;") == kernel_body::code);
  CHECK(classify_ptx("call work, (); ret;") == kernel_body::code);
}

TEST_CASE("PTX directives give the parameter size and the launch bounds") {
  const std::vector<kernel_info> kernels = read_ptx_kernels(
      "// .entry commented() {}\r\n.file 1 \"{.entry quoted\"\r\n.extern .entry declared(.param .u8 a);\r\n"
      ".visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 1 b, .param .align 16 .b8 c[20])\r\n"
      ".maxntid 32, 4, 1 .reqntid 64 .reqnctapercluster 2, 1, 1 { bar.sync 0; }");
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].symbol == "k");
  CHECK(kernels[0].parameter_size == 36);
  CHECK(kernels[0].launch_bound == 128);
  CHECK(kernels[0].required_block == extent{64});
  CHECK(kernels[0].required_cluster == extent{2});
  CHECK_FALSE(kernels[0].registers.has_value());
}

TEST_CASE("a pattern matches a kernel's name exactly, or as a part") {
  using detail::pattern_match;
  const std::string symbol = "_ZN2ns12_GLOBAL__N_15scaleIfEEvPT_";
  const std::string name = detail::get_kernel_name(symbol);
  REQUIRE(name == "ns::(anonymous namespace)::scale<float>(float*)");
  for (const char* pattern :
       {"scale", " scale ", "scale<float>", "void scale<float>(float*)", "sc*", "ns::*", symbol.c_str()})
    CHECK_MESSAGE(detail::match_kernel(pattern, symbol, name) == pattern_match::exact, pattern);
  CHECK(detail::match_kernel("cal", symbol, name) == pattern_match::partial);
  for (const char* pattern : {"", "scale<int>", "cal*"})
    CHECK_MESSAGE(detail::match_kernel(pattern, symbol, name) == pattern_match::none, pattern);
}
