// Which CUDA runtime a host file needs: from its imports, else from its images, else from a cubin's note.
#pragma once

#include "fatbin.hpp"

CUDAFIT_BEGIN_DETAIL

/// The version in libcudart.so.12, libcudart-1a2b3c4d.so.10.2, cudart64_12.dll or cudart64_102.dll.
inline cuda_version parse_runtime_import(std::string_view import_name) {
  const std::string name = to_lowercase(get_file_name(import_name));
  if (starts_with(name, "libcudart")) return parse_leading_version<cuda_version>(substring_after(name, ".so."));
  std::string_view digits = starts_with(name, "cudart") ? substring_after(name, "_") : "";
  const int number = take_number(digits);
  if (number <= 0 || number > 999) return {};
  return number < 30 ? cuda_version{number, 0} : cuda_version{number / 10, number % 10};
}

/// The toolkits that can have built an image. `newest` is 999.0 where there is no bound.
inline runtime_version_range get_toolkit_range(const image& code) {
  if (code.ptx.is_known()) return {get_min_cuda_version(code.ptx), {999, 0}};
  runtime_version_range range{get_first_toolkit(code.target), get_traits(code.target.compute).last_toolkit};
  if (!range.newest.is_known()) range.newest = code.cubin_abi == 7 ? cuda_version{12, 9} : cuda_version{999, 0};
  if (code.cubin_abi >= 8 && code.target.compute.major_version < 10 && range.oldest.major_version < 13)
    range.oldest = {13, 0};
  if (code.cubin_abi >= 8 && !range.oldest.is_known()) range.oldest = {13, 0};
  return range;
}

CUDAFIT_COLD inline runtime_version_range find_runtime_version(parser_state& state, const binary& file) {
  for (const std::string& name : file.imports)
    if (const cuda_version runtime = parse_runtime_import(name); runtime.is_known()) return {runtime, runtime};

  runtime_version_range range{{}, {999, 0}};
  const image* sample = nullptr;
  bool has_ptx = false;
  const auto narrow_range = [&](const image& code) {
    const bool is_sass = code.target.kind == code_kind::sass;
    has_ptx = has_ptx || code.ptx.is_known();
    // An uncompressed sample is preferred, since it needs no library.
    const auto get_cost = [](const image& candidate) {
      return std::pair(candidate.compression != compression::none, candidate.uncompressed_size);
    };
    if (is_sass && code.offset != image::no_offset && (sample == nullptr || get_cost(code) < get_cost(*sample)))
      sample = &code;
    const runtime_version_range toolkit_range = get_toolkit_range(code);
    range.oldest = std::max(range.oldest, toolkit_range.oldest);
    if (is_sass) range.newest = std::min(range.newest, toolkit_range.newest);
  };
  file.for_each_image(narrow_range);
  if (!file.has_code())
    for (const image& code : file.stub) narrow_range(code);
  if (!range.oldest.is_known()) return {};
  if (has_ptx || range.newest < range.oldest || range.oldest.major_version >= toolkits.back().cuda.major_version)
    range.newest = range.oldest;
  if (range.has_single_major() || sample == nullptr || sample->uncompressed_size > max_table_size) return range;

  const std::string payload = read_payload(state, *sample);
  memory_range payload_bytes(payload);
  const cuda_version toolkit = cubin(payload_bytes.get_range()).get_toolkit();
  return toolkit >= range.oldest ? runtime_version_range{toolkit, toolkit} : range;
}

CUDAFIT_END_DETAIL
