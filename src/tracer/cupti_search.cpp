#include "cupti_search.hpp"

#include <glob.h>

#include <algorithm>
#include <cstdlib>

#include "modules.hpp"

namespace cudafit::tracer {
namespace {

constexpr int min_major_version = 11;

void append_unique(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

std::string escape_glob(std::string_view path) {
  std::string escaped;
  for (const char character : path) {
    if (std::string_view("\\*?[").contains(character)) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

/// The last match comes first, which is the newest of several toolkits.
void append_matches(std::vector<std::string>& paths, const std::string& pattern) {
  glob_t matches{};
  if (::glob(pattern.c_str(), 0, nullptr, &matches) == 0)  // NOLINT(concurrency-mt-unsafe): only GLOB_TILDE is unsafe
    for (std::size_t index = matches.gl_pathc; index-- > 0;) append_unique(paths, matches.gl_pathv[index]);
  ::globfree(&matches);
}

/// Glob patterns of the directories that may contain CUPTI.
std::vector<std::string> list_directory_patterns(const std::vector<std::string>& module_paths) {
  std::vector<std::string> patterns;
  const auto add_site_packages = [&](const std::string& pattern) {
    append_unique(patterns, pattern + "/nvidia/cu*/lib");
  };
  const auto add_toolkit = [&](const std::string& pattern) {
    for (const char* directory : {"/lib64", "/lib", "/extras/CUPTI/lib64"})
      append_unique(patterns, pattern + directory);
  };
  for (const std::string& path : module_paths)
    for (const std::string_view marker : {"/site-packages/", "/dist-packages/"})
      if (const std::size_t index = path.rfind(marker); index != std::string::npos)
        add_site_packages(escape_glob(path.substr(0, index + marker.size() - 1)));
  for (const std::string& path : module_paths) {
    const std::size_t name_index = path.rfind('/');
    const std::string directory = escape_glob(path.substr(0, name_index));
    const std::string_view name = std::string_view(path).substr(name_index + 1);
    // The wheel installs the tracer in PREFIX/lib/cudafit.
    if (name.starts_with("libcudafit_tracer")) add_site_packages(directory + "/../python3*/site-packages");
    if (name.starts_with("libcudart")) add_toolkit(directory + "/..");
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"}) {
    const char* prefix = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    if (prefix == nullptr || *prefix != '/') continue;
    add_site_packages(escape_glob(prefix) + "/lib/python3*/site-packages");
    add_toolkit(escape_glob(prefix));
  }
  for (const char* pattern : {"/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"}) add_toolkit(pattern);
  return patterns;
}

}  // namespace

std::vector<std::string> list_cupti_candidates(int driver_cuda_version) {
  const std::vector<std::string> module_paths = module_list().get_paths();
  std::vector<std::string> candidates;
  for (const std::string& path : module_paths)
    if (path.substr(path.rfind('/')).starts_with("/libcupti")) candidates.push_back(path);
  std::vector<std::string> names;
  for (int major = driver_cuda_version / 1000; major >= min_major_version; --major)
    names.push_back("libcupti.so." + std::to_string(major));
  for (const std::string& directory : list_directory_patterns(module_paths))
    for (const std::string& name : names) append_matches(candidates, (directory + "/").append(name).append("*"));
  candidates.insert(candidates.end(), names.begin(), names.end());
  return candidates;
}

}  // namespace cudafit::tracer
