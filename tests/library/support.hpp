// Recordings, and files built from them in memory.
#pragma once

#include <doctest/doctest.h>

#include <cudafit/cudafit.hpp>
#include <cudafit/detail/formats/file_reader.hpp>
#include <cudafit/spelling.hpp>
#include <fstream>
#include <map>
#include <sstream>

using namespace cudafit;

inline std::string read_recording(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(CUDAFIT_TEST_DATA "/" + name, std::ios::binary).rdbuf();
  REQUIRE_MESSAGE(!text.str().empty(), name);
  return text.str();
}
inline std::string read_image(const std::string& name) { return read_recording("images/" + name); }

using table_row = std::map<std::string, std::string>;

inline std::vector<table_row> read_table(const std::string& name) {
  const std::string text = read_recording(name);
  std::vector<std::string_view> header;
  std::vector<table_row> rows;
  for (std::string_view line : detail::split(text, "\r\n")) {
    if (!header.empty()) rows.emplace_back();
    for (const std::string_view column : header) rows.back()[std::string(column)] = detail::take_field(line, "\t");
    if (header.empty()) header = detail::split(line, "\t");
  }
  return rows;
}

inline binary inspect_text(const std::string& data) { return inspect_bytes(data.data(), data.size()); }
inline std::string format_file_targets(const binary& file) { return detail::join(file.targets(), " "); }

/// A file with one unit for each target list.
inline binary make_binary(std::initializer_list<const char*> units, file_role role = file_role::executable,
                          cuda_version toolkit = {}) {
  binary file = imagine_binary({}, toolkit);
  file.role = role;
  for (const char* list : units) file.units.push_back(imagine_binary(parse_targets(list).targets, toolkit).units[0]);
  return file;
}

inline machine make_machine(capability gpu, driver_version driver = {}) {
  machine host = imagine_machine({gpu});
  if (driver.is_known()) host.replace_driver(driver);
  return host;
}

inline int get_predicted_error(const report& judged) {
  return judged.passed ? 0 : static_cast<int>(judged.findings.at(0).error);
}

inline void write_integer(std::string& data, std::size_t offset, std::uint64_t value, std::size_t width) {
  if (data.size() < offset + width) data.resize(offset + width);
  std::memcpy(&data[offset], &value, width);
}

/// A shared library with one section.
inline std::string make_elf_library(const std::string& content, const std::string& section = ".nv_fatbin",
                                    unsigned cpu = 62) {
  const std::string names = std::string("\0.shstrtab\0", 11) + section + '\0';
  std::string elf = "\177ELF\2\1\1";
  write_integer(elf, 16, 3, 2), write_integer(elf, 18, cpu, 2), write_integer(elf, 58, 64, 2),
      write_integer(elf, 60, 3, 2), write_integer(elf, 62, 1, 2);
  elf += content + names;
  const std::size_t table = elf.size();
  write_integer(elf, 40, table, 8);
  write_integer(elf, table + 64, 1, 4), write_integer(elf, table + 68, 3, 4),
      write_integer(elf, table + 88, 64 + content.size(), 8), write_integer(elf, table + 96, names.size(), 8);
  write_integer(elf, table + 128, 11, 4), write_integer(elf, table + 132, 1, 4), write_integer(elf, table + 136, 2, 8),
      write_integer(elf, table + 152, 64, 8), write_integer(elf, table + 160, content.size(), 8);
  elf.resize(table + 192);
  return elf;
}

/// A DLL, or without `image` a COFF object, with one section of containers.
inline std::string make_coff_file(const std::string& content, bool image) {
  std::string file = image ? "MZ" : "";
  if (image) write_integer(file, 60, 64, 4), write_integer(file, 64, 0x4550, 4);
  const std::size_t header = file.size();
  const std::size_t optional = image ? 240 : 0;
  write_integer(file, header, 0x8664, 2), write_integer(file, header + 2, 1, 2),
      write_integer(file, header + 16, optional, 2), write_integer(file, header + 18, 0x2000, 2);
  if (image) write_integer(file, header + 20, 0x20b, 2);
  const std::size_t section = header + 20 + optional;
  file.resize(section);
  file += ".nv_fatb";
  write_integer(file, section + 16, content.size(), 4), write_integer(file, section + 20, section + 40, 4),
      write_integer(file, section + 36, 0x40000040, 4);
  return file + content;
}

inline std::string make_ar_member(std::string name, const std::string& data) {
  name.resize(48, ' ');
  name += std::to_string(data.size());
  name.resize(58, ' ');
  return name + "`\n" + data + (data.size() % 2 == 1 ? "\n" : "");
}
