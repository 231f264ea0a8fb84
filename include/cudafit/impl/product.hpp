#pragma once

#include "../detail/parsers/product_name.hpp"
#include "../model/target_list.hpp"
#include "../product.hpp"

CUDAFIT_BEGIN_DETAIL

/// Spaces separate only numbers, since a product name contains them. "7,5" is one capability.
inline std::vector<std::string_view> split_gpu_list(std::string_view text) {
  const auto is_number = [](std::string_view word) { return parse_capability_target(word).is_known(); };
  std::vector<std::string_view> words = split(text, " \t\r\n,;");
  if (all_of(words, is_number)) return words;
  if (is_number(text)) return {text};
  words = split(text, "\r\n,;");
  words.erase(std::remove_if(words.begin(), words.end(), [](std::string_view word) { return trim(word).empty(); }),
              words.end());
  return words;
}

CUDAFIT_END_DETAIL

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_COLD CUDAFIT_API std::vector<gpu_specification> parse_gpus(std::string_view text, std::string& error_message) {
  using namespace detail;
  const auto fail = [&](std::string_view pattern, std::initializer_list<format_argument> arguments) {
    error_message = format_text(pattern, arguments);
    return std::vector<gpu_specification>();
  };
  std::vector<gpu_specification> gpus;
  for (std::string_view name : split_gpu_list(text)) {
    name = trim(name);
    const std::vector<capability> candidates = find_capabilities(name);
    const target number = parse_capability_target(name);
    if (candidates.empty())
      return fail(
          "\"{}\" is not a known NVIDIA GPU or instance type; give its compute capability, such as 8.6, and separate "
          "several GPUs with commas",
          {name.substr(0, max_product_name_length)});
    if (candidates.size() > 1)
      return fail("\"{}\" is ambiguous: it can be compute capability {}; give one of these",
                  {name, join(candidates, " or ")});
    if (!has_valid_suffix(number)) return fail("\"{}\" {}", {name, invalid_suffix_reason});
    gpus.push_back({candidates[0], number.suffix, std::string(number.is_known() ? "" : name)});
  }
  return gpus.empty() ? fail("the GPU list is empty; give a GPU, such as 8.6", {}) : gpus;
}

CUDAFIT_COLD CUDAFIT_API driver_specification parse_driver(std::string_view text, std::string& error_message) {
  using namespace detail;
  const std::string lowercase_text = to_lowercase(trim(text, " \t\r\n\"'"));
  std::string_view rest = lowercase_text;
  for (const char* prefix : {"r", "v", "cuda", " "}) consume_prefix(rest, prefix);
  driver_specification driver;
  if (parse_leading_driver_version(rest).is_known())
    driver.release = take_driver_version(rest);
  else
    driver.cuda = take_version<cuda_version>(rest);
  if (driver.is_known() && rest.empty() && driver.release.branch < 10000 && !ends_with(lowercase_text, "."))
    return driver;
  error_message =
      format_text("\"{}\" is not a driver such as 535.183.01, its branch 535, or its CUDA version 12.2", {text});
  return {};
}

CUDAFIT_API machine imagine_named_machine(const std::vector<gpu_specification>& gpus) {
  machine host;
  for (const gpu_specification& gpu : gpus) {
    gpu_facts& facts = host.gpus.emplace_back();
    facts.compute = gpu.compute;
    facts.name = gpu.name;
  }
  const auto is_jetson = [](const gpu_specification& gpu) {
    return !gpu.name.empty() && get_traits(gpu.compute).form == form_factor::tegra;
  };
  if (!gpus.empty() && detail::all_of(gpus, is_jetson)) host.os = operating_system::tegra;
  return host;
}

CUDAFIT_API cuda_version parse_toolkit(std::string_view text, std::string& error_message) {
  std::string_view rest = detail::trim(text, " vV\"'");
  const auto toolkit = detail::take_version<cuda_version>(rest);
  if (detail::consume_prefix(rest, ".")) detail::take_number(rest);
  if (toolkit.is_known() && rest.empty() && toolkit.major_version <= 99) return toolkit;
  error_message = detail::format_text("\"{}\" is not a toolkit version such as 12.4", {text});
  return {};
}

CUDAFIT_END_NAMESPACE
