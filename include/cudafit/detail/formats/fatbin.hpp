// A fatbin container: a 16-byte header, then an entry header and a payload for each target.
#pragma once

#include "cubin.hpp"
#include "payload.hpp"
#include "ptx.hpp"
#include "unit_details.hpp"

CUDAFIT_BEGIN_DETAIL

inline constexpr unsigned container_header_size = 16;
inline constexpr unsigned entry_header_size = 64;  // without its strings

struct entry_kind {
  static constexpr unsigned ptx = 1, sass = 2, lto = 8, tile = 0x80, group = 0x100;
};
struct entry_flag {
  static constexpr u64 debug = 0x2, lz4 = 0x2000, zstd = 0x8000, specific = 0x100000, family = 0x200000;
};

inline code_kind decode_entry_kind(unsigned kind) {
  switch (kind) {
    case entry_kind::ptx: return code_kind::ptx;
    case entry_kind::sass: return code_kind::sass;
    case entry_kind::lto: return code_kind::lto;
    case entry_kind::tile: return code_kind::tile;
    default: return code_kind::other;
  }
}

inline image parse_entry(std::string_view entry, u64 payload_offset) {
  const code_kind kind = decode_entry_kind(read_u16(entry, 0));
  const u64 flags = read_u64(entry, 40);
  const int minor_version = static_cast<int>(read_u16(entry, 24));
  image code;
  code.target = {kind, decode_capability(read_u16(entry, 28)),
                 (flags & entry_flag::specific) != 0 ? target_suffix::specific
                 : (flags & entry_flag::family) != 0 ? target_suffix::family
                                                     : target_suffix::none};
  if (kind == code_kind::ptx) code.ptx = {static_cast<int>(read_u16(entry, 26)), minor_version};
  if (kind == code_kind::ptx) code.virtual_target = code.target.compute;
  if (kind == code_kind::sass) code.cubin_abi = minor_version;
  code.compression = (flags & entry_flag::zstd) != 0  ? compression::zstd
                     : (flags & entry_flag::lz4) != 0 ? compression::lz4
                                                      : compression::none;
  code.is_debug = (flags & entry_flag::debug) != 0;
  code.offset = payload_offset;
  code.stored_size = code.compression == compression::none ? read_u64(entry, 8) : read_u32(entry, 16);
  code.uncompressed_size = read_u64(entry, code.compression == compression::none ? 8 : 56);
  return code;
}

inline bool is_valid_entry(std::string_view entry, const image& code) {
  return read_u16(entry, 2) == 0x0101 && (code.target.is_known() || code.target.kind > code_kind::lto);
}

/// nvcc --concat compresses several images as one payload, and appends their headers to that of the group.
CUDAFIT_COLD inline void read_group(const byte_range& header, const image& group, std::vector<image>& images) {
  const u64 count = read_u32(header.read(entry_header_size, 8), 0);
  const std::string entries = header.read(entry_header_size + 8, count * entry_header_size);
  for (std::size_t offset = 0; offset < entries.size(); offset += entry_header_size) {
    const std::string_view entry = std::string_view(entries).substr(offset, entry_header_size);
    image& code = images.emplace_back(parse_entry(entry, group.offset));
    code.is_grouped = true;
    code.compression = group.compression;
    code.stored_size = group.stored_size;
    code.offset_in_group = read_u32(entry, 4);
    if (!is_valid_entry(entry, code) || code.uncompressed_size > group.uncompressed_size ||
        code.offset_in_group > group.uncompressed_size - code.uncompressed_size)
      header.set_error(read_error_code::invalid_entry);
  }
}

/// Whether an image is no larger than the empty ones that toolkits 9.2 to 13.2 were measured to emit.
inline bool has_empty_size(const image& code) {
  if (code.target.kind != code_kind::sass)
    return code.uncompressed_size <= (code.target.kind == code_kind::ptx ? 80 : 0);
  return code.uncompressed_size <= (code.cubin_abi < 8                       ? 1280U
                                    : code.target.compute.major_version < 10 ? 2500U
                                                                             : 4096U);
}

inline const image* find_largest_image(const unit& content, code_kind kind) {
  const image* largest = nullptr;
  for (const image& code : content.images)
    if (code.target.kind == kind && (largest == nullptr || code.uncompressed_size > largest->uncompressed_size))
      largest = &code;
  return largest;
}

/// Replaces the estimate in `is_empty` by what the largest image contains, if that is small enough to be in doubt.
inline void check_container_content(parser_state& state, container& result) {
  const image* const sass = find_largest_image(result.content, code_kind::sass);
  const image* const ptx = find_largest_image(result.content, code_kind::ptx);
  const image* const sample = sass != nullptr || result.is_empty ? sass : ptx;
  // Debug tables, and the one-byte variables of libcu++ and Thrust, enlarge an image that has no device code.
  if (sample == nullptr || sample->uncompressed_size > (sample->is_debug ? 1U << 20U : 16384)) return;
  const std::string stored = read_stored_payload(state, *sample, sample->uncompressed_size);
  if (!stored.empty() && stored == state.cached_payload) {
    result.is_empty = state.is_cached_payload_empty;
    return;
  }
  const std::string payload = decompress_payload(state, *sample, stored, sample->uncompressed_size);
  if (payload.empty()) {
    result.content.is_content_unknown = !result.is_empty || ptx == nullptr;  // the size of empty PTX is conclusive
    return;
  }
  memory_range payload_bytes(payload);
  result.is_empty = !(sample == ptx ? has_ptx_content(payload) : cubin(payload_bytes.get_range()).has_content());
  const bool is_valid = payload_bytes.get_range().is_ok();
  if (!is_valid) byte_range(state).set_error(read_error_code::invalid_cubin, 0, sample->offset);
  state.cached_payload = is_valid ? stored : "";
  state.is_cached_payload_empty = result.is_empty;
}

/// Whether payloads are read to determine if a container is empty.
enum class read_depth : unsigned char { headers, payloads };

/// The container at the start of `range`, if the source has recorded one.
inline const container* find_indexed_container(const byte_range& range) {
  content_index* const index = range.state().input.get_index();
  const container* const indexed = index != nullptr ? index->find_container(range.start()) : nullptr;
  return indexed != nullptr && indexed->size <= range.size() ? indexed : nullptr;
}

/// Reads the container at the start of `range`. An error is moved to the result, since a search hit may be a false one.
inline container read_container(const byte_range& range, read_depth depth) {
  if (const container* indexed = find_indexed_container(range); indexed != nullptr && indexed->is_fatbin)
    return *indexed;
  container result;
  if (!range.is_ok()) return result;

  // One read takes the container's header with the first entry's.
  char buffer[container_header_size + entry_header_size] = {};
  const std::string_view header(buffer, container_header_size);
  const std::string_view entry(buffer + container_header_size, entry_header_size);
  range.read(0, buffer, range.contains(0, sizeof buffer) ? sizeof buffer : container_header_size);
  if (!starts_with(header, container_magic)) range.set_error(read_error_code::invalid_container);
  const byte_range body = range.get_subrange(container_header_size, read_u64(header, 8));
  std::vector<image>& images = result.content.images;
  result.content.offset = range.start();
  result.size = container_header_size + body.size();

  for (u64 offset = 0; offset < body.size() && body.is_ok();) {
    if (offset != 0) body.read(offset, buffer + container_header_size, entry_header_size);
    const u64 header_size = read_u32(entry, 4);
    const u64 payload_size = read_u64(entry, 8);
    const image code = parse_entry(entry, body.start() + offset + header_size);
    if (!is_valid_entry(entry, code) || header_size < entry_header_size || !body.contains(offset, header_size) ||
        !body.contains(offset + header_size, payload_size) || code.stored_size > payload_size)
      body.set_error(read_error_code::invalid_entry, 0, offset);
    const u64 identifier_size = read_u32(entry, 36);
    if (offset == 0 && identifier_size != 0 && identifier_size < header_size && depth == read_depth::payloads)
      result.content.origin = trim(read_c_string(body.read(read_u32(entry, 32), identifier_size), 0));
    if (read_u16(entry, 0) == entry_kind::group)
      read_group(body.get_subrange(offset, header_size), code, images);
    else
      images.push_back(code);
    if (range.state().is_stream && body.is_ok() && !images.empty() && code.compression == compression::none)
      read_virtual_target(range.state(), images.back());
    if (images.size() > max_image_count) body.set_error(read_error_code::image_count_limit, max_image_count);
    offset += header_size + payload_size;
  }

  result.is_empty = all_of(images, has_empty_size);
  if (depth == read_depth::payloads && range.is_ok()) check_container_content(range.state(), result);
  std::swap(result.error, range.state().error);
  return result;
}

/// Counts a container against the limit on images; an empty one costs time too.
inline void count_images(const byte_range& range, const container& counted) {
  range.state().image_count += std::max<u64>(1, counted.content.images.size());
  if (range.state().image_count > max_image_count) range.set_error(read_error_code::image_count_limit, max_image_count);
}

/// The containers of a range that has nothing else but zero padding.
inline std::vector<container> read_containers(const byte_range& range, read_depth depth = read_depth::payloads) {
  std::vector<container> containers;
  for (u64 offset = 0; offset < range.size() && range.is_ok();) {
    container next = read_container(range.get_suffix(offset), depth);
    if (!next.error) {
      count_images(range, next);
      offset += next.size;
      containers.push_back(std::move(next));
      continue;
    }
    const byte_range padding = range.get_subrange(offset, std::min(range.size() - offset, max_table_size));
    const u64 padding_size =
        find_marker(padding, 0, [](std::string_view chunk) { return chunk.find_first_not_of('\0'); });
    if (padding_size == 0) range.state().error = next.error;
    if (padding_size == max_table_size) padding.set_error(read_error_code::padding_size_limit, max_table_size >> 20U);
    offset += padding_size;
  }
  return containers;
}

CUDAFIT_END_DETAIL
