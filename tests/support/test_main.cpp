// The main function of the doctest programs. CTest selects each case with --case=NAME, because doctest splits its own
// filters at commas.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <string_view>

int main(int argc, char** argv) {
  doctest::Context context(argc, argv);
  if (constexpr std::string_view option = "--case="; argc == 2 && std::string_view(argv[1]).starts_with(option)) {
    std::string pattern(argv[1] + option.size());
    std::ranges::replace(pattern, ',', '?');
    context.addFilter("test-case", pattern.c_str());
  }
  return context.run();
}
