// The prefixes that loggers, launchers and terminals put before each line of a program's output.
#pragma once

#include <algorithm>

#include "../base/strings.hpp"

CUDAFIT_BEGIN_DETAIL

inline constexpr std::size_t max_prefix_token_length = 128;

inline std::string_view skip_blanks(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string_view get_first_word(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && length < max_prefix_token_length && !is_space(text[length])) ++length;
  return text.substr(0, length);
}

/// A date or a time: "2027-01-04T22:33:38.12Z", "2027/01/04", "01-04", "22:33:38,123".
inline bool is_timestamp(std::string_view word) {
  if (word.size() < 5 || !is_digit(word[0]) || word.back() == ',' || word.back() == ';') return false;
  int separator_count = 0;
  for (const char c : word) {
    if (c == ':' || c == '-' || c == '/')
      ++separator_count;
    else if (!is_digit(c) && c != '.' && c != ',' && c != 'T' && c != 'Z' && c != '+')
      return false;
  }
  return separator_count >= 2 || (word.size() == 5 && word[2] == '-');
}

/// A token that precedes the program's own text.
struct prefix_token {
  std::size_t length = 0;     ///< 0 if there is none
  bool names_source = false;  ///< it identifies a host, rank or container, and is the same on each of its lines
};

/// "[rank0]:", "[2027-01-04 22:33:38]", "[1,0]<stderr>:" or "(Worker pid=7)".
inline prefix_token match_bracketed_prefix(std::string_view line) {
  std::size_t end = line.substr(0, max_prefix_token_length).find(line[0] == '[' ? ']' : ')');
  if (end == std::string_view::npos) return {};
  const std::string_view content = line.substr(1, end - 1);
  if (line[0] == '(' && !contains(content, "pid=")) return {};
  if (line.substr(++end, 4) == "<std") end = std::min(line.size(), end + 8);
  if (line.substr(end, 1) == ":") ++end;
  if (end < line.size() && (line[end] == ',' || line[end] == ';')) return {};  // a CSV field: "[N/A], ..."
  const bool is_time = content.find_first_of(":.") != std::string_view::npos && line[0] == '[';
  return {end, !is_time};
}

/// The token at the start of `line` whose form marks it as a prefix.
inline prefix_token match_line_prefix(std::string_view line) {
  if (line.empty() || is_space(line[0])) return {};
  if (line[0] == '[' || line[0] == '(') return match_bracketed_prefix(line);
  if (line[0] == '>') return {1, false};
  const std::string_view word = get_first_word(line);
  const std::string_view rest = skip_blanks(line.substr(word.size()));
  const auto is_number = [](std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c) || c == '.'; });
  };
  const auto get_length_through = [&](std::string_view last) {
    return static_cast<std::size_t>(last.data() - line.data()) + last.size();
  };
  if (is_timestamp(word)) return {word.size(), false};
  if (word.back() == ':' && is_number(word.substr(0, word.size() - 1))) return {word.size(), true};  // srun --label
  const std::string_view next_word = get_first_word(rest);
  if (word[0] == '#' && is_number(word.substr(1)) && is_number(next_word))
    return {get_length_through(next_word), false};  // BuildKit: "#12 0.345"
  // A level or glog's "E0104" before a time.
  if (word.size() <= 8 && is_letter(word[0]) && word.back() != ',' && is_timestamp(next_word))
    return {word.size(), false};
  // syslog: "Jan 04 22:33:38 host unit[7]:"
  if (word.size() == 3 && next_word.size() <= 2 && is_number(next_word)) {
    const std::string_view after_day = skip_blanks(rest.substr(next_word.size()));
    const std::size_t colon = after_day.substr(0, max_prefix_token_length).find(": ");
    if (is_timestamp(get_first_word(after_day)) && colon != std::string_view::npos)
      return {get_length_through(after_day.substr(0, colon + 1)), false};
  }
  return {};
}

/// A leading "node1:" as from pdsh, or "web-1 |" as from Compose. A line's own text can have these forms too.
inline prefix_token match_source_label(std::string_view line) {
  const std::string_view word = get_first_word(line);
  if (word.empty() || !is_word_character(word[0])) return {};
  if (word.back() == ':') return {word.size(), true};
  const std::string_view next_word = get_first_word(skip_blanks(line.substr(word.size())));
  if (next_word != "|") return {};
  return {static_cast<std::size_t>(next_word.data() - line.data()) + 1, true};
}

/// The length of the terminal escape sequence at the start of `text`, which begins with ESC.
inline std::size_t get_escape_sequence_length(std::string_view text) {
  std::size_t length = 1;
  if (text.substr(1, 1) != "[") return length;
  for (++length; length < text.size() && text[length] >= ' ' && text[length] < '@';) ++length;
  return length < text.size() && text[length] >= '@' ? length + 1 : length;
}

CUDAFIT_END_DETAIL
