# With libFuzzer in the flags, `fuzz` searches for new inputs. Otherwise it replays the files that it is given.
add_executable(fuzz EXCLUDE_FROM_ALL fuzz.cpp)
cudafit_link_scan(fuzz)
set_target_properties(fuzz PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(CMAKE_CXX_FLAGS MATCHES fuzzer)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzz PRIVATE replay.cpp)
endif()

