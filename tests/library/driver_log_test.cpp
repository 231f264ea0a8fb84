#include <cudafit/detail/driver/driver_log.hpp>

#include "support.hpp"

TEST_CASE("only the reasons of the driver's last failure are reported") {
  const std::string log =
      "[12:00:00.001][7][CUDA][E] No CUDA context is current\n"
      "[12:00:00.001][7][CUDA][E] Returning 201 (CUDA_ERROR_INVALID_CONTEXT) from cuCtxGetDevice\n"
      "[12:00:00.002][7][CUDA][E] Grid Dimensions (4,0,1) include a zero\n"
      "[12:00:00.002][7][CUDA][E] Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel\n";
  CHECK(detail::find_failure_reasons(log, cuda_error::invalid_value) ==
        std::vector<std::string>{"Grid Dimensions (4,0,1) include a zero"});
  CHECK(detail::find_failure_reasons(log, static_cast<cuda_error>(201)).empty());
  CHECK(detail::find_failure_reasons("", cuda_error::invalid_value).empty());
}
