#include <cudafit/detail/parsers/log_pattern.hpp>
#include <cudafit/log.hpp>
#include <cudafit/tables/log_patterns.hpp>

#include "support.hpp"

TEST_CASE("errors are found by number, name, message and in logs") {
  const auto find_first_error = [](const char* text) {
    return find_errors(text).empty() ? -1 : static_cast<int>(find_errors(text)[0].error);
  };
  CHECK(find_first_error("209") == 209);
  CHECK(find_first_error("cudaErrorNoKernelImageForDevice") == 209);
  CHECK(find_first_error("CUDA_ERROR_NO_BINARY_FOR_GPU") == 209);
  CHECK(find_first_error("RuntimeError: CUDA error: No kernel image is available\r\n   for execution on the device") ==
        209);
  CHECK(find_first_error("38") == 100);
  CHECK(find_first_error("CUDA error: unknown error (30)") == 999);
  CHECK(find_first_error("cuda runtime error (48) : x") == 209);
  CHECK(find_first_error("clahe.cu:209: error: (-216:No CUDA support) something else") == -1);
  CHECK(find_first_error("cublas error 1 in a CUDA program") == -1);
  CHECK(find_first_error("open: invalid argument") == -1);
  for (const error_info& known : errors) {
    const std::string name = *known.runtime_name != 0 ? "cudaError" + std::string(known.runtime_name)
                                                      : "CUDA_ERROR_" + std::string(known.driver_name);
    CHECK(find_first_error(name.c_str()) == known.code);
  }
  CHECK(is_sticky(cuda_error::launch_timeout));
  CHECK(!is_sticky(cuda_error::no_kernel_image));
}

TEST_CASE("every log pattern is well formed") {
  for (const detail::log_pattern& pattern : detail::log_patterns) {
    const std::string text = pattern.text;
    CHECK_MESSAGE(detail::get_anchor(text).size() >= 4, text);
    CHECK_MESSAGE((text.back() != '*' && !detail::contains(text, "*{") && !detail::contains(text, "*?")), text);
    CHECK_MESSAGE(text == detail::to_lowercase(text), text);
    CHECK_MESSAGE(text.find_first_of("'\"`") == std::string::npos, text);
  }
}

TEST_CASE("the failed call orders the causes") {
  const machine host = imagine_machine({{8, 6}});
  const auto explain_expression = [&](int error, const char* expression) {
    return explain_call(static_cast<cuda_error>(error), expression, host, judge({}, host)).findings;
  };
  const finding_list copy_causes = explain_expression(1, "cudaMemcpy(a, b, n, cudaMemcpyHostToDevice)");
  REQUIRE(copy_causes.size() == 1);
  CHECK(copy_causes[0].code == finding_code::call_failed);
  CHECK(explain_expression(1, "cudaGetLastError()")[0].code == finding_code::launch_shared_memory);
  CHECK(explain_expression(3, "cuInit(0)")[0].code == finding_code::start_failed);
  CHECK(explain_expression(3, "cudaMalloc(&p, 4)")[0].code == finding_code::forked_after_init);
}
