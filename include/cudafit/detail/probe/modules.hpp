// The modules of the running process. Each is read from its file, which adds no resident pages, unless that file
// has been replaced since it was loaded.
#pragma once

#include "../../tables/libraries.hpp"
#include "../formats/file_reader.hpp"
#include "../os/process.hpp"
#include "../os/shared_library.hpp"

CUDAFIT_BEGIN_DETAIL

struct loaded_module {
  std::string path;
  bool is_program = false;
  u64 bias = 0;
  std::string program_headers;
};

#if defined(__linux__)

// <link.h> would bring thousands of ELF macros into the program, so the head of its record is declared here.
struct module_record {
  std::uintptr_t dlpi_addr;
  const char* dlpi_name;
  const void* dlpi_phdr;
  std::uint16_t dlpi_phnum;
};
inline constexpr std::size_t program_header_size = sizeof(void*) == 8 ? 56 : 32;
// Clang would otherwise give the symbol the hidden visibility of this namespace, and the link would fail.
__attribute__((visibility("default"))) int for_each_module(int (*visit)(module_record*, std::size_t, void*),
                                                           void* data) __asm__("dl_iterate_phdr");

inline std::vector<loaded_module> list_loaded_modules() {
  std::vector<loaded_module> modules;
  for_each_module(
      [](module_record* info, std::size_t, void* output) {
        auto& list = *static_cast<std::vector<loaded_module>*>(output);
        const std::string_view name = info->dlpi_name != nullptr ? info->dlpi_name : "";
        if (list.empty() || contains(name, "/"))  // the program comes first, unnamed; the vDSO has no file
          list.push_back(
              {std::string(name), list.empty(), info->dlpi_addr,
               std::string(static_cast<const char*>(info->dlpi_phdr), info->dlpi_phnum * program_header_size)});
        return 0;
      },
      &modules);
  const std::string program_path = get_program_path();
  if (!modules.empty()) modules[0].path = program_path.empty() ? "the program" : program_path;
  return modules;
}

/// The inode that is mapped at an address, from lines such as "7f00-7f10 r--p 00000000 fe:00 1234 /lib/x.so".
inline u64 find_mapped_inode(std::string_view maps, u64 address) {
  while (!maps.empty()) {
    const std::string_view line = take_field(maps, "\n");
    char* end = nullptr;
    const u64 start_address = std::strtoull(line.data(), &end, 16);
    if (address >= start_address && address < std::strtoull(end + 1, nullptr, 16))
      return std::strtoull(std::string(get_word(line, 4)).c_str(), nullptr, 10);
  }
  return 0;
}

/// Compares the build id, or without one the inode, of a file with what is mapped.
CUDAFIT_COLD inline bool is_same_file(const file& disk_file, const loaded_module& entry, std::string& maps) {
  const std::vector<elf_segment> segments = parse_segments(entry.program_headers);
  constexpr std::string_view build_id_note{"\3\0\0\0GNU\0", 8};
  char disk_notes[512];
  u64 mapped_address = 0;
  for (const elf_segment& segment : segments) {
    if (segment.type == elf_segment::load && mapped_address == 0) mapped_address = entry.bias + segment.address;
    if (segment.type != elf_segment::note || segment.size > sizeof disk_notes) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    const std::string_view notes(reinterpret_cast<const char*>(entry.bias + segment.address), segment.size);
    if (contains(notes, build_id_note))
      return notes == std::string_view(disk_notes, disk_file.read(segment.offset, disk_notes, notes.size()));
  }
  if (maps.empty()) maps = read_text("/proc/self/maps", max_table_size);
  return disk_file.error_message() == nullptr && find_mapped_inode(maps, mapped_address) == disk_file.identity().inode;
}

/// This process's memory, through the kernel, so that neither a hole nor a sanitizer's red zone can stop the program.
class process_memory_source final : public file_source {
 public:
  process_memory_source() : file_source("/proc/self/mem") {}
  u64 size() const override { return u64{1} << 62U; }
};

CUDAFIT_COLD inline binary inspect_in_memory(const loaded_module& entry, const inspect_options& options) {
  process_memory_source memory;
  parser_state state{memory, options};
  std::vector<elf_segment> segments = parse_segments(entry.program_headers);
  for (elf_segment& segment : segments) segment.offset = segment.address += entry.bias;
  host_layout layout;
  add_segments(byte_range(state), segments, layout);
  binary file;
  file.path = entry.path;
  file.format = file_format::elf;
  file.role = entry.is_program ? file_role::executable : file_role::library;
  read_host(byte_range(state), layout, file);
  file.runtime = find_runtime_version(state, file);
  file.error = std::move(state.error);
  return file;
}

/// `inspect_source(source, path)` reads a module whose file is still the one that was loaded.
template <class Inspect>
binary inspect_module(const loaded_module& entry, const inspect_options& options, std::string& maps,
                      Inspect inspect_source) {
  file_source input(entry.is_program ? "/proc/self/exe" : entry.path);
  if (!is_same_file(input.file(), entry, maps)) return inspect_in_memory(entry, options);
  binary file = inspect_source(input, entry.path);
  if (entry.is_program) file.role = file_role::executable;
  return file;
}

#else

inline std::vector<loaded_module> list_loaded_modules() {
  std::vector<loaded_module> modules;
#ifdef _WIN32
  int (*enumerate_modules)(void*, HINSTANCE__**, unsigned long, unsigned long*) = nullptr;
  shared_library(L"psapi.dll").bind(enumerate_modules, "EnumProcessModules");
  std::vector<HINSTANCE__*> handles(8192);
  unsigned long used_size = 0;
  const auto capacity = static_cast<unsigned long>(handles.size() * sizeof(void*));
  if (enumerate_modules == nullptr || enumerate_modules(GetCurrentProcess(), handles.data(), capacity, &used_size) == 0)
    return modules;
  std::wstring path(32768, L'\0');
  for (std::size_t index = 0; index < used_size / sizeof(void*) && index < handles.size(); ++index) {
    const unsigned long length =
        GetModuleFileNameW(handles[index], path.data(), static_cast<unsigned long>(path.size()));
    if (length != 0) modules.push_back({narrow({path.data(), length}), index == 0, 0, {}});
  }
#endif
  return modules;
}

/// Windows does not let a loaded file be overwritten.
template <class Inspect>
binary inspect_module(const loaded_module& entry, const inspect_options& /*options*/, std::string& /*maps*/,
                      Inspect inspect_source) {
  file_source input(entry.path);
  return inspect_source(input, entry.path);
}

#endif

CUDAFIT_END_DETAIL
