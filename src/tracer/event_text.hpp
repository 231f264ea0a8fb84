// The text of one event: its kind and then `key=value` fields, separated by tabs. In a value, `%`, tab and newline are
// percent-encoded. docs/run.md lists the kinds and the keys.
#pragma once

#include <string>
#include <string_view>

#include "cuda_abi.hpp"

namespace cudafit::tracer {

class event_text {
 public:
  explicit event_text(std::string_view kind) : text_(kind) {}

  /// An empty `value` adds no field.
  event_text& add(std::string_view key, std::string_view value) {
    constexpr std::size_t max_value_size = 8192;
    if (value.empty()) return *this;
    text_.append("\t").append(key).append("=");
    for (const char character : value.substr(0, max_value_size)) {
      switch (character) {
        case '%': text_ += "%25"; break;
        case '\t': text_ += "%09"; break;
        case '\n': text_ += "%0A"; break;
        default: text_ += character;
      }
    }
    return *this;
  }
  event_text& add(std::string_view key, long long value) { return add(key, std::to_string(value)); }
  event_text& add(std::string_view key, abi::dim3 value) {
    return add(key, std::to_string(value.x) + "," + std::to_string(value.y) + "," + std::to_string(value.z));
  }

  const std::string& get_text() const noexcept { return text_; }

 private:
  std::string text_;
};

}  // namespace cudafit::tracer
