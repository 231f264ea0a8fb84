#pragma once

#include "../detail/messages/user_summary.hpp"
#include "../detail/parsers/error_log.hpp"
#include "../detail/rules/log_rules.hpp"
#include "../log.hpp"

CUDAFIT_BEGIN_NAMESPACE

CUDAFIT_API std::vector<reported_error> find_errors(std::string_view text, cuda_version toolkit) {
  return detail::log_parser(text, toolkit).parse();
}

CUDAFIT_COLD CUDAFIT_API report explain_log(const std::vector<reported_error>& reported, const machine& host,
                                            const report& evidence) {
  // A log can state the driver that the machine's description lacks.
  machine logged_host = host;
  if (!reported.empty() && !host.driver.cuda.is_known() && !host.is_local()) {
    const log_facts& facts = reported[0].facts;
    if (facts.driver.is_known() || facts.driver_cuda.is_known())
      logged_host.replace_driver(facts.driver, facts.driver_cuda);
  }
  report output = detail::make_explanation(detail::explain_symptoms(reported, logged_host, evidence), evidence);
  if (!output.passed) output.for_user = detail::summarize_for_user(output, host);
  return output;
}

CUDAFIT_END_NAMESPACE
