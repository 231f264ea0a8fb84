# A program on a mock driver and a mock CUPTI, for tests/command/test_run.py.
set_directory_properties(PROPERTIES LINK_LIBRARIES "cudafit_warnings;Threads::Threads;${CMAKE_DL_LIBS}")
include_directories(${PROJECT_SOURCE_DIR}/src)
add_compile_options(-fno-sanitize=all -fno-optimize-sibling-calls)
# RPATH, unlike RUNPATH, takes precedence over the LD_LIBRARY_PATH of the fake driver.
add_link_options(-fno-sanitize=all LINKER:--disable-new-dtags)

add_library(mock_cuda SHARED mock_cuda.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_library(mock_cupti SHARED mock_cupti.cpp)
set_target_properties(mock_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY toolkit/lib)

add_executable(traced_program traced_program.cpp)
target_link_libraries(traced_program PRIVATE mock_cuda)
add_executable(profiled_program traced_program.cpp)
target_compile_definitions(profiled_program PRIVATE LINKS_CUPTI)
target_link_libraries(profiled_program PRIVATE mock_cuda mock_cupti)
target_link_options(profiled_program PRIVATE LINKER:-z,now,-z,relro)

find_path(CUDAFIT_CUPTI_INCLUDE cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
if(CMAKE_CUDA_COMPILER AND CUDAFIT_CUPTI_INCLUDE AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  add_library(tracer_abi_test OBJECT abi_test.cpp)
  target_include_directories(tracer_abi_test SYSTEM PRIVATE ${CUDAFIT_CUPTI_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
endif()
