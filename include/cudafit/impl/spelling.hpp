#pragma once

#include "../detail/messages/target_list_writer.hpp"
#include "../detail/parsers/target_list.hpp"
#include "../spelling.hpp"

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_COLD CUDAFIT_API target_list parse_targets(std::string_view text, cuda_version toolkit) {
  return detail::target_list_parser(toolkit).parse(text);
}

CUDAFIT_COLD CUDAFIT_API formatted_targets format_targets(const std::vector<target>& targets, target_syntax syntax) {
  return detail::write_target_list(targets, syntax);
}

CUDAFIT_END_NAMESPACE
