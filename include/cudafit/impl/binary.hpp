#pragma once

#include "../detail/base/containers.hpp"
#include "../model/binary.hpp"
#include "../tables/libraries.hpp"

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_API std::vector<target> binary::targets() const {
  std::vector<target> all;
  for_each_image([&](const image& code) { detail::insert_sorted(all, code.target); });
  return all;
}

CUDAFIT_API ptx_version binary::get_max_ptx_version() const {
  ptx_version max_version;
  for_each_image([&](const image& code) { max_version = std::max(max_version, code.ptx); });
  return max_version;
}

CUDAFIT_API bool links_cuda(const binary& file) {
  return file.has_code() || file.runtime.oldest.is_known() || detail::any_of(file.imports, detail::is_cuda_library);
}

CUDAFIT_API binary imagine_binary(const std::vector<target>& targets, cuda_version toolkit) {
  binary file;
  file.path = "the build";
  file.format = file_format::imagined;
  file.role = file_role::executable;
  file.runtime = {toolkit, toolkit};
  if (!targets.empty()) file.units.emplace_back();
  for (const target& code : targets) {
    image& next = file.units[0].images.emplace_back();
    next.target = code;
    if (code.kind == code_kind::ptx && toolkit.is_known()) next.ptx = get_max_ptx_version(toolkit);
  }
  return file;
}

CUDAFIT_END_NAMESPACE
