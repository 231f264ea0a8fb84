// A log in the form that its patterns match.
#pragma once

#include <array>
#include <string>

#include "line_prefix.hpp"

CUDAFIT_BEGIN_DETAIL

/// Stands for a line break. It differs from a space only in the bit that distinguishes cases, so a comparison that
/// ignores case takes one for the other.
inline constexpr char line_break = '\0';

constexpr bool is_separator(char c) noexcept { return c == ' ' || c == line_break; }

/// The length of a no-break space, a BOM, a typographic quote or a box-drawing character at the start of `text`, or 0.
inline std::size_t get_decoration_length(std::string_view text) {
  if (starts_with(text, "\xC2\xA0")) return 2;
  return text.size() >= 3 && (text[0] == '\xE2' || starts_with(text, utf8_bom)) ? 3 : 0;
}

/// Removes what precedes a line's own text: prefixes, colors and box borders.
inline std::string_view strip_line_start(std::string_view line) {
  for (int count = 0; count < 16 && !(line = skip_blanks(line)).empty(); ++count) {
    std::size_t length = line[0] == '\033' ? get_escape_sequence_length(line)
                         : line[0] == '|'  ? 1
                                           : get_decoration_length(line);
    if (length == 0) length = match_line_prefix(line).length;
    // "[CUDA]" tells whose error follows.
    if (length == 0 || (line[0] == '[' && contains(line.substr(0, length), "CUDA"))) break;
    line.remove_prefix(length);
  }
  return line;
}

/// Joins the lines of a log with `line_break`, without their prefixes, quotes, colors and repeated spaces.
class log_normalizer {
 public:
  explicit log_normalizer(std::string_view log) : text_(log.size() + 1, line_break), end_(text_.data()) {
    for (const char c : std::string_view(" \t\r\v\f\0", 6)) get_class(c) = blank;
    for (const char c : std::string_view("'\"`")) get_class(c) = quote;
    for (const char c : std::string_view("\033\xC2\xE2\xEF")) get_class(c) = special;
    while (!log.empty()) {
      const std::string_view line = log.substr(0, log.find('\n'));
      log.remove_prefix(std::min(line.size() + 1, log.size()));
      append_line(strip_label(strip_line_start(line)));
    }
    text_.resize(static_cast<std::size_t>(end_ - text_.data()));
  }

  std::string take_text() { return std::move(text_); }

 private:
  enum character_class : unsigned char { ordinary, blank, quote, special };

  character_class& get_class(char c) { return classes_[static_cast<unsigned char>(c)]; }

  /// "node1:" or "web-1 |" is a prefix if the previous line has it too.
  std::string_view strip_label(std::string_view line) {
    const std::string_view label = line.substr(0, match_source_label(line).length);
    const bool is_prefix = !label.empty() && (label.back() == '|' || label == previous_label_);
    previous_label_ = label;
    const bool names_cuda = is_prefix && contains(to_lowercase(label), "cuda") && label.back() != '|';
    return is_prefix && !names_cuda ? strip_line_start(line.substr(label.size())) : line;
  }

  void append_line(std::string_view line) {
    char* const start = end_;
    char* output = start;
    bool is_after_blank = true;
    for (std::size_t i = 0; i < line.size(); ++i) {
      character_class kind = get_class(line[i]);
      if (kind == quote) continue;
      if (kind == special) {
        const std::string_view rest = line.substr(i);
        const std::size_t length = line[i] == '\033' ? get_escape_sequence_length(rest) : get_decoration_length(rest);
        const bool is_dropped =
            line[i] == '\033' || (length == 3 && rest[1] == '\x80' && rest[2] >= '\x98' && rest[2] <= '\x9D');
        kind = length == 0 ? ordinary : blank;
        i += length == 0 ? 0 : length - 1;
        if (is_dropped) continue;
      }
      // No branch depends on the positions of spaces, which are unpredictable.
      const bool is_blank = kind == blank;
      *output = is_blank ? ' ' : line[i];
      output += static_cast<int>(!is_blank) | static_cast<int>(!is_after_blank);
      is_after_blank = is_blank;
    }
    while (output != start && (output[-1] == ' ' || output[-1] == '|')) --output;
    if (output != start) *output++ = line_break;
    end_ = output;
  }

  std::string text_;
  char* end_;
  std::array<character_class, 256> classes_{};
  std::string_view previous_label_;
};

CUDAFIT_END_DETAIL
