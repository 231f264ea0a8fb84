// Rows of text in aligned columns, for a terminal or as Markdown.
#pragma once

#include "exit_status.hpp"

namespace cudafit::tool {

struct cell {
  cell(std::string_view content, const char* color_code = nullptr)
      : text(escape_unprintable(content)), color(color_code) {}
  cell(const std::string& content) : cell(std::string_view(content)) {}
  cell(const char* content) : cell(std::string_view(content)) {}
  std::string text;
  const char* color;
};

using text_table = std::vector<std::vector<cell>>;

inline std::string aligned(const text_table& rows, color_mode mode = color_mode::off) {
  std::vector<std::size_t> widths;
  for (const std::vector<cell>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].text.size());
  }
  std::string out;
  for (const std::vector<cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += row[i].color != nullptr ? colorize(row[i].text, row[i].color, mode) : row[i].text;
      if (i + 1 < row.size()) out.append(widths[i] + 2 - row[i].text.size(), ' ');
    }
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

/// The first row is the header.
inline std::string as_markdown(const text_table& rows) {
  std::string out;
  for (const std::vector<cell>& row : rows) {
    for (const cell& item : row) append_escaped(out += "| ", item.text + ' ', "|\\`*[]<>&");
    out += "|\n";
    if (&row != rows.data()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) out += "|---";
    out += "|\n";
  }
  return out;
}

}  // namespace cudafit::tool
