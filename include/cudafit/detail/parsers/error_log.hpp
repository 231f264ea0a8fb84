// Finds errors in text: a number, a name, a message, or a whole log.
#pragma once

#include "../../tables/log_patterns.hpp"
#include "../../tables/projects.hpp"
#include "anchor_index.hpp"
#include "call_name.hpp"
#include "log_pattern.hpp"

CUDAFIT_BEGIN_DETAIL

inline constexpr std::size_t max_matches_per_pattern = 8;
inline constexpr std::size_t max_reported_errors = 32;

/// A number denotes an old error if the toolkit is old, or if today's runtime does not return it.
inline reported_error get_numbered_error(int number, cuda_version toolkit) {
  const bool is_retired = find_error_info(static_cast<cuda_error>(number)) == nullptr || (number >= 6 && number <= 8) ||
                          (number == 10 && toolkit.major_version < 13);
  if (toolkit.is_known() ? toolkit < cuda_version{10, 1} : is_retired)
    for (const error_info& row : errors)
      if (row.old_code == number && number != 0)
        return {static_cast<cuda_error>(row.code), {}, row.code == number ? 0 : number};
  return {static_cast<cuda_error>(number)};
}

/// The error whose name, without its prefix or case, is `name`.
inline const error_info* find_named_error(std::string_view name) {
  const auto is_name = [&](std::string_view candidate) {
    return std::equal(name.begin(), name.end(), candidate.begin(), candidate.end(),
                      [](char a, char b) { return to_lower(a) == to_lower(b); });
  };
  for (const error_info& row : errors)
    if (!name.empty() && (is_name(row.runtime_name) || is_name(row.driver_name))) return &row;
  return nullptr;
}

class log_parser {
 public:
  log_parser(std::string_view log, cuda_version toolkit) : text_(log_normalizer(log).take_text()), toolkit_(toolkit) {}

  std::vector<reported_error> parse() {
    const std::string_view whole_text = trim(text_, {" .\0", 3});
    const std::string short_text = to_lowercase(whole_text.substr(0, 128));
    std::string_view digits = short_text;
    for (const char* word : {"cuda", " ", "error", " ", "code", ":", " ", "#"}) consume_prefix(digits, word);
    if (const int number = take_number(digits); number >= 0 && digits.empty())
      return {get_numbered_error(number, toolkit_)};
    if (const error_info* row = find_named_error(short_text)) return {{static_cast<cuda_error>(row->code)}};
    whole_text_length_ = whole_text.size();

    add_searches();
    index_.scan(text_, [this](std::size_t offset, std::size_t id) { visit(offset, searches_[id]); });
    accept_longest_match();
    // Text is more reliable than a number, whose meaning has changed.
    if (all_of(errors_, [](const reported_error& error) { return is_harmless(error.symptom); }))
      errors_.insert(errors_.begin(), numbered_errors_.begin(), numbered_errors_.end());
    return finish();
  }

 private:
  enum class search_kind : unsigned char { pattern, error_message, error_name, number_marker, project, context };

  struct search {
    search_kind kind;
    std::string text;
    std::string anchor;
    std::size_t row;                    ///< an index into the table of its kind
    std::vector<std::size_t> hashes{};  ///< of the values of its matches so far
  };

  struct match {
    search* source;
    std::size_t offset;
    pattern_matcher matcher;
  };

  void add_search(search_kind kind, std::string text, std::size_t row) {
    std::string anchor(kind == search_kind::pattern ? get_anchor(text) : text);
    index_.add(anchor, searches_.size());
    searches_.push_back({kind, std::move(text), std::move(anchor), row});
  }

  void add_searches() {
    for (std::size_t i = 0; i < std::size(log_patterns); ++i) add_search(search_kind::pattern, log_patterns[i].text, i);
    for (std::size_t i = 0; i < std::size(errors); ++i) {
      std::string message = to_lowercase(trim(errors[i].message, "."));
      message.erase(std::remove(message.begin(), message.end(), '\''), message.end());
      // 300 shares its message with 200.
      if (errors[i].code != 300 && !message.empty()) add_search(search_kind::error_message, message, i);
    }
    for (const char* prefix : {"cudaerror", "cuda_error_"}) add_search(search_kind::error_name, prefix, 0);
    for (const char* marker :
         {"cudaerror_t", "cudaerror", "curesult", "error", "code", "returned", "status", "failure"})
      add_search(search_kind::number_marker, marker, 0);
    for (std::size_t i = 0; i < std::size(projects); ++i)
      for (const std::string_view word : split(projects[i].in_logs, "|"))
        add_search(search_kind::project, std::string(word), i);
    for (std::size_t i = 0; i < std::size(context_words); ++i)
      add_search(search_kind::context, context_words[i].text, i);
  }

  /// Of the messages that start at one offset the longest counts, and it hides those within it.
  void visit(std::size_t offset, search& source) {
    const bool is_word = source.kind == search_kind::project || source.kind == search_kind::context;
    std::string_view rest = std::string_view(text_).substr(offset);
    if ((is_word && !source.hashes.empty()) || !consume_literal(rest, source.anchor)) return;
    if (longest_match_ && longest_match_->offset != offset) accept_longest_match();
    if (is_word) return add_word(source);
    if (offset < covered_end_) return;
    if (source.kind == search_kind::number_marker) return add_number(offset, text_.size() - rest.size());
    pattern_matcher matcher(text_, offset);
    if (matches(source, offset, matcher) && (!longest_match_ || is_more_specific(source, matcher, *longest_match_)))
      longest_match_ = match{&source, offset, matcher};
  }

  void add_word(search& source) {
    source.hashes.push_back(0);
    if (source.kind == search_kind::project)
      project_row_ = std::min(project_row_, source.row);
    else
      shared_facts_.context_mask |= 1U << static_cast<unsigned>(context_words[source.row].context);
  }

  /// Where both match, the pattern with more literal text says more, however far a gap extends.
  static bool is_more_specific(const search& source, const pattern_matcher& matcher, const match& other) {
    const bool are_patterns = source.kind == search_kind::pattern && other.source->kind == search_kind::pattern;
    return are_patterns ? count_literal_characters(source.text) > count_literal_characters(other.source->text)
                        : matcher.get_end() > other.matcher.get_end();
  }

  bool matches(const search& source, std::size_t offset, pattern_matcher& matcher) const {
    if (source.kind == search_kind::pattern) return matcher.match(source.text);
    if (offset > 0 && is_word_character(text_[offset - 1])) return false;
    if (source.kind == search_kind::error_name) return matcher.match_literal(source.text) && matcher.match_identifier();
    if (!matcher.match_literal(source.text) || is_word_character(text_[matcher.get_end()])) return false;
    // Any program can say "invalid argument" or "out of memory", so a short message needs CUDA near it.
    const int code = errors[source.row].code;
    const bool is_common = source.text.size() < 28 && code != 98 && code != 101 && code != 500;
    return !is_common || source.text.size() == whole_text_length_ || is_about_cuda(offset);
  }

  void accept_longest_match() {
    if (!longest_match_) return;
    const match accepted = *std::exchange(longest_match_, std::nullopt);
    search& source = *accepted.source;
    const log_pattern* const pattern = source.kind == search_kind::pattern ? &log_patterns[source.row] : nullptr;
    const symptom kind = pattern != nullptr ? pattern->symptom : symptom::none;
    // The rest of a harmless line is harmless too, and facts hide nothing.
    if (is_harmless(kind))
      covered_end_ = std::min(text_.find(line_break, accepted.matcher.get_end()), text_.size());
    else if (kind != symptom::context)
      covered_end_ = accepted.matcher.get_end();

    const std::size_t hash = accepted.matcher.get_hash();
    const std::size_t max_count =
        source.kind == search_kind::error_name ? max_reported_errors : max_matches_per_pattern;
    if (source.hashes.size() == max_count || contains_item(source.hashes, hash)) return;
    source.hashes.push_back(hash);
    if (kind == symptom::context) return static_cast<void>(accepted.matcher.store(shared_facts_));

    log_facts facts;
    const int number = accepted.matcher.store(facts);
    const error_info* const row = source.kind == search_kind::error_name
                                      ? find_named_error(std::exchange(facts.name, {}))
                                  : pattern == nullptr ? &errors[source.row]
                                                       : nullptr;
    if (pattern == nullptr && row == nullptr) return;
    reported_error error = number > 0
                               ? get_numbered_error(number, {})
                               : reported_error{static_cast<cuda_error>(row != nullptr ? row->code : pattern->error)};
    error.symptom = kind;
    error.facts = std::move(facts);
    error.facts.call = pattern != nullptr && pattern->call != nullptr
                           ? pattern->call
                           : find_call_name(get_surroundings(accepted.offset));
    errors_.push_back(std::move(error));
  }

  /// The line around `offset`. If the line starts there, it may have been wrapped, so the previous one is included.
  std::string_view get_surroundings(std::size_t offset) const {
    constexpr std::size_t reach = 256;
    const std::size_t min_start = offset > reach ? offset - reach : 0;
    std::size_t start = offset > 0 ? offset - 1 : 0;
    while (start > min_start && text_[start - 1] != line_break) --start;
    const std::string_view rest = std::string_view(text_).substr(offset, reach / 2);
    return {text_.data() + start, offset - start + std::min(rest.find(line_break), rest.size())};
  }

  /// Whether the line names CUDA, other than in a path.
  bool is_about_cuda(std::size_t offset) const {
    const std::string_view line = get_surroundings(offset);
    for (std::size_t i = 1; i < line.size(); ++i) {
      if (to_lower(line[i]) != 'u') continue;
      const std::size_t start = i >= 2 && to_lower(line[i - 1]) == 'p' ? i - 2 : i - 1;
      if (to_lower(line[start]) != 'c' && to_lower(line[start]) != 'g') continue;
      const std::string word = to_lowercase(line.substr(start, 8));
      const char previous = start > 0 ? line[start - 1] : ' ';
      const bool names_cuda = previous == '.' && matches_any_glob("cu:* cu(* cuh:*", word);
      if (names_cuda || (matches_any_glob("cuda* gpu* cuinit* culaunch cumodule cuctx* cumem* curesult", word) &&
                         (previous != '/' || starts_with(word, "cuda_"))))
        return !contains(line.substr(0, offset - static_cast<std::size_t>(line.data() - text_.data())), "[Errno ");
    }
    return false;
  }

  /// A number counts only right after a marker, which excludes line numbers and a library's negative codes.
  void add_number(std::size_t offset, std::size_t end) {
    std::string_view rest = std::string_view(text_).substr(end, 16);
    rest.remove_prefix(std::min(rest.find_first_not_of(std::string_view(" :=(#[\0", 7)), rest.size()));
    const int number = take_number(rest);
    if (number <= 0 || number > 999 || contains_item(seen_numbers_, number)) return;
    if (!rest.empty() &&
        (is_word_character(rest[0]) || (rest.size() > 1 && !is_separator(rest[0]) && is_digit(rest[1]))))
      return;
    // TensorRT numbers its own categories: "Error Code 1: Myelin".
    if (!is_about_cuda(offset) || (text_.compare(offset, 4, "Code") == 0 && starts_with(rest, ":"))) return;
    const std::size_t lead_length = std::min<std::size_t>(offset, 24);
    const std::string lead = to_lowercase(std::string_view(text_).substr(offset - lead_length, lead_length));
    if (!lead.empty() && is_letter(lead.back()) && !ends_with(lead, "cuda")) return;
    // cuBLAS, NCCL and their like number their own errors, and so do shells and make.
    for (const char* word : {"cublas", "cudnn", "cufft", "curand", "cusparse", "cusolver", "nccl", "npp", "nvml",
                             "exit", "errno", "] ", "http", "winerror"})
      if (contains(lead, word) && !contains(substring_after(lead, word), "cuda")) return;
    seen_numbers_.push_back(number);
    reported_error error = get_numbered_error(number, toolkit_);
    error.facts.call = find_call_name(get_surroundings(offset));
    if (find_error_info(error.error) != nullptr) numbered_errors_.push_back(std::move(error));
  }

  /// Whether `other` says all that `error` does, and more if it comes later.
  static bool is_redundant(const reported_error& error, const reported_error& other, bool is_other_earlier) {
    if (error.symptom == symptom::none)
      return other.error == error.error && (other.symptom != symptom::none || is_other_earlier);
    if (error.symptom == symptom::device_assertion && other.symptom == symptom::index_assertion) return true;
    const bool has_same_subject =
        is_harmless(error.symptom) || (get_file_name(error.facts.library) == get_file_name(other.facts.library) &&
                                       error.facts.symbol == other.facts.symbol);
    return is_other_earlier && other.symptom == error.symptom && has_same_subject;
  }

  std::vector<reported_error> finish() {
    std::vector<reported_error> distinct_errors;
    for (const reported_error& error : errors_) {
      if (any_of(errors_, [&](const reported_error& other) {
            return &other != &error && is_redundant(error, other, &other < &error);
          }))
        continue;
      reported_error& output = distinct_errors.emplace_back(error);
      const auto fill = [&](auto member) {
        if (!(output.facts.*member).is_known()) output.facts.*member = shared_facts_.*member;
      };
      fill(&log_facts::gpu), fill(&log_facts::toolkit), fill(&log_facts::driver), fill(&log_facts::driver_cuda);
      if (!output.facts.toolkit.is_known()) output.facts.toolkit = toolkit_;
      output.facts.context_mask = shared_facts_.context_mask;
      if (project_row_ < std::size(projects)) output.origin = projects[project_row_].id;
    }
    std::stable_sort(distinct_errors.begin(), distinct_errors.end(),
                     [](const reported_error& a, const reported_error& b) {
                       return get_symptom_group(a.symptom) < get_symptom_group(b.symptom);
                     });
    if (distinct_errors.size() > max_reported_errors) distinct_errors.resize(max_reported_errors);
    return distinct_errors;
  }

  std::string text_;
  cuda_version toolkit_;
  std::size_t whole_text_length_ = 0;
  std::vector<search> searches_;
  anchor_index index_;
  std::optional<match> longest_match_;
  std::size_t covered_end_ = 0;
  std::vector<reported_error> errors_;
  std::vector<reported_error> numbered_errors_;
  std::vector<int> seen_numbers_;
  log_facts shared_facts_;
  std::size_t project_row_ = std::size(projects);
};

CUDAFIT_END_DETAIL
