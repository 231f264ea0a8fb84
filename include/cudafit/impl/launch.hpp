#pragma once

#include "../detail/rules/launch_rules.hpp"
#include "../launch.hpp"

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_COLD CUDAFIT_API report judge_launch(const launch_limits& limits, const launch_config& launch,
                                             cuda_version runtime) {
  const launch_result result = limits.check(launch);
  report output;
  detail::launch_reporter(limits, launch, runtime, output.findings).add_findings(result);
  output.passed = static_cast<bool>(result);
  output.verdict = !output.passed ? verdict::fails : result.undecided != 0 ? verdict::uncertain : verdict::runs;
  return output;
}

CUDAFIT_END_NAMESPACE
