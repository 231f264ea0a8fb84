// Replays a corpus through the fuzz target without libFuzzer. Usage: fuzz CORPUS_DIRECTORY
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  int input_count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::string content(entry.file_size(), '\0');
    std::ifstream(entry.path(), std::ios::binary).read(content.data(), std::ssize(content));
    std::fprintf(stderr, "%s\n", entry.path().filename().string().c_str());
    LLVMFuzzerTestOneInput(content.data(), content.size());
    ++input_count;
  }
  return input_count > 0 ? 0 : 1;
}
