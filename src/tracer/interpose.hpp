#pragma once

namespace cudafit::tracer {

/// Makes other modules call `replacement` instead of the exported function `original`, whose symbol is `name`. It
/// rewrites the GOT entries that are bound already, and the dynamic symbol for later bindings and dlsym.
/// LD_PRELOAD would miss dlsym, and makes a program with AddressSanitizer abort at start-up.
/// False if a page could not be made writable.
bool interpose_function(const char* name, void* original, void* replacement);

}  // namespace cudafit::tracer
