add_executable(c_api_tests c_api_test.cpp)
target_link_libraries(c_api_tests PRIVATE cudafit::c test_main)
# Windows looks for libcudafit in the program's directory.
set_target_properties(c_api_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
discover_doctest_cases(c_api_tests c_api --test-suite-exclude=live)
