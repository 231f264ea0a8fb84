#pragma once

#include <string>
#include <vector>

namespace cudafit::tracer {

/// The CUPTI libraries to try, in order: in the process, in its Python environment, in a toolkit, and on the loader's
/// path. The program's own copy comes first, because a later dlopen of the same soname gets the copy that is loaded.
/// A major version above that of `driver_cuda_version` (13000 for 13.0) is left out.
std::vector<std::string> list_cupti_candidates(int driver_cuda_version);

}  // namespace cudafit::tracer
