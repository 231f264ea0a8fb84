/* Judges a file for a GPU through the C API. Usage: check_file PATH GPU */
#include <cudafit/cudafit.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  cudafit_request* request = cudafit_request_create();
  cudafit_request_add_path(request, argv[1]);
  cudafit_request_add_option(request, "gpu", argv[2]);

  cudafit_report* report = NULL;
  const cudafit_status status = cudafit_check(request, &report);
  for (size_t i = 0; i < cudafit_report_get_finding_count(report); ++i) {
    const cudafit_finding* finding = cudafit_report_get_finding(report, i);
    printf("%s: %s\n", cudafit_finding_get_code(finding), cudafit_finding_get_message(finding));
    for (size_t j = 0; j < cudafit_finding_get_fix_count(finding); ++j)
      printf("  fix: %s\n", cudafit_finding_get_fix(finding, j));
  }
  const int passed = cudafit_report_has_passed(report);
  cudafit_report_destroy(report);
  cudafit_request_destroy(request);
  return status != CUDAFIT_OK ? 2 : !passed;
}
