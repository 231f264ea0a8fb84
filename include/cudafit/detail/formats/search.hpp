// The one chunked search, and the markers by which device code and the use of CUDA are found in unstructured data.
#pragma once

#include "byte_range.hpp"

CUDAFIT_BEGIN_DETAIL

inline constexpr std::string_view container_magic{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};
inline constexpr std::string_view elf_magic = "\177ELF";
inline constexpr std::string_view ptx_magic = ".version ";
inline constexpr unsigned cuda_elf_machine = 190;

/// How many bytes identify the format of a file.
inline constexpr std::size_t file_header_size = 512;

/// No marker is longer, so chunks overlap by this much.
inline constexpr std::size_t max_marker_size = 32;

/// Returns the offset of the first marker that is wholly inside `chunk`, or npos.
using marker_finder = std::size_t (*)(std::string_view chunk);

/// The offset of the first marker at or after `offset`; `range.size()` if there is none or a read fails.
inline u64 find_marker(const byte_range& range, u64 offset, marker_finder find_in_chunk) {
  std::string& buffer = range.state().search_buffer;
  // The next marker is usually a few bytes of padding away, so the chunks start small.
  for (u64 chunk_size = 256; offset < range.size(); chunk_size = std::min<u64>(chunk_size * 4, 65536)) {
    const auto count = static_cast<std::size_t>(std::min(chunk_size, range.size() - offset));
    if (buffer.size() < count) buffer.resize(count);
    if (!range.read(offset, buffer.data(), count)) break;
    if (const std::size_t index = find_in_chunk({buffer.data(), count}); index != std::string_view::npos)
      return offset + index;
    offset += count < chunk_size ? count : count - max_marker_size;
  }
  return range.size();
}

inline bool is_cubin(std::string_view header) {
  return starts_with(header, elf_magic) && read_u16(header, 18) == cuda_elf_machine;
}

/// Finds a fatbin container, a cubin or PTX.
inline std::size_t find_code_marker(std::string_view chunk) {
  // Searching for the second byte of each magic is faster, because 'P' and '.' are common.
  const auto find_magic = [&](std::string_view magic) {
    for (std::size_t index = 0; (index = chunk.find(magic.substr(1), index + 1)) != std::string_view::npos;)
      if (chunk[index - 1] == magic[0]) return index - 1;
    return std::string_view::npos;
  };
  std::size_t cubin_index = chunk.find(elf_magic);
  while (cubin_index != std::string_view::npos && !is_cubin(chunk.substr(cubin_index)))
    cubin_index = chunk.find(elf_magic, cubin_index + 1);
  return std::min({find_magic(container_magic), find_magic(ptx_magic), cubin_index});
}

/// Finds a string of a file that uses CUDA without importing it: the static runtime's, or a name for dlopen.
inline std::size_t find_cuda_string(std::string_view chunk) {
  constexpr std::string_view infix = "uda";  // all of them have it, and few other strings do
  for (std::size_t index = chunk.find(infix); index != std::string_view::npos; index = chunk.find(infix, index + 1))
    for (const std::string_view name : {"cudaErrorInsufficientDriver", "libcuda.so", "libcudart.so", "nvcuda.dll"})
      if (const std::size_t lead = name.find(infix); index >= lead && starts_with(chunk.substr(index - lead), name))
        return index - lead;
  return std::string_view::npos;
}

/// A fatbin container, or a cubin or PTX that is embedded as data, before its role in the file is known.
struct container {
  unit content;
  u64 size = 0;          ///< with its header
  bool is_empty = true;  ///< an estimate from the image sizes if `content.is_content_unknown`
  bool is_fatbin = true;
  read_error error;
};

/// What a source that cannot seek backwards cheaply, such as an archive member, has recorded while streaming.
/// Offsets are those of the source.
class content_index {
 public:
  /// The offset of the first code marker in [begin, end), or `end`.
  virtual u64 find_code(u64 begin, u64 end) = 0;
  virtual bool has_cuda_string(u64 begin, u64 end) = 0;
  /// Null if none was recorded at `offset`.
  virtual const container* find_container(u64 offset) = 0;

 protected:
  ~content_index() = default;
};

inline u64 find_code(const byte_range& range, u64 offset) {
  content_index* const index = range.state().input.get_index();
  if (index == nullptr) return find_marker(range, offset, find_code_marker);
  return index->find_code(range.start() + offset, range.start() + range.size()) - range.start();
}

inline bool has_cuda_string(const byte_range& range) {
  content_index* const index = range.state().input.get_index();
  if (index == nullptr) return find_marker(range, 0, find_cuda_string) < range.size();
  return index->has_cuda_string(range.start(), range.start() + range.size());
}

CUDAFIT_END_DETAIL
