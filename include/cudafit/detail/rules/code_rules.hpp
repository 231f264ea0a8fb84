// The findings of one file on one GPU.
#pragma once

#include "compatibility.hpp"
#include "gpu_rules.hpp"

CUDAFIT_BEGIN_DETAIL

/// A finding names at most this many units, and kernels of each.
inline constexpr std::size_t max_named_units = 3;
inline constexpr std::size_t max_named_kernels = 4;

struct file_context {
  const binary& file;
  const file_result& result;
  const machine& host;
  const gpu_group& group;
  const loader_rules& rules;
  const policy& settings;

  capability get_gpu() const { return group.facts->compute; }
};

inline std::vector<target> get_targets(const unit& content) {
  std::vector<target> targets;
  for (const image& code : content.images) insert_sorted(targets, code.target);
  return targets;
}

/// The units of a file that have one status and one outcome.
struct unit_set {
  std::vector<const unit_result*> units;

  const image& get_image() const { return *units[0]->selection.code; }

  CUDAFIT_COLD void add_details(finding& output, message_id id) const {
    for (std::size_t i = 0; i < std::min(units.size(), max_named_units); ++i) {
      const unit& content = *units[i]->content;
      std::vector<std::string> kernels = content.kernels;
      kernels.resize(std::min(kernels.size(), max_named_kernels));
      output.add_detail(id,
                        {{key::source, content.origin}, {key::targets, get_targets(content)}, {key::kernels, kernels}});
    }
  }
};

inline bool covers_file(const file_context& context, const unit_set& set) {
  return static_cast<int>(set.units.size()) == context.result.unit_count || context.file.units.empty();
}

/// Adds a finding about a set of units, with the GPU and what they were built for.
CUDAFIT_COLD inline finding& add_unit_finding(const file_context& context, const unit_set& set, message_id id,
                                              cuda_error error, finding_list& findings) {
  const bool is_whole = covers_file(context, set);
  const message subject = make_message(is_whole ? message_id::whole_file : message_id::part_of_file,
                                       {{key::file, get_display_name(context.file)},
                                        {key::count, set.units.size()},
                                        {key::unit_count, context.result.unit_count}});
  finding& output = findings.add(set.units[0]->outcome == unit_outcome::failing ? severity::error : severity::warning,
                                 id, {{key::subject, subject}, {key::gpu, context.group.label}});
  output.add_detail(message_id::gpu_capability, {{key::capability, context.get_gpu()}}).set_cuda_error(error);
  if (is_whole) return output.add_detail(message_id::built_for, {{key::targets, context.file.targets()}});
  set.add_details(output, message_id::affected_unit);
  return output;
}

CUDAFIT_COLD inline void add_rebuild_fixes(finding& output, const file_context& context) {
  add_rebuild_fixes(output, find_project(context.file), context.host, context.get_gpu(), context.file.targets());
}

/// Why the target that is nearest to the GPU does not run on it.
CUDAFIT_COLD inline message explain_nearest_target(const std::vector<target>& targets, capability gpu) {
  const auto get_distance = [&](target code) {
    return std::abs((code.compute.major_version - gpu.major_version) * 100 + code.compute.minor_version -
                    gpu.minor_version) +
           (code.kind > code_kind::ptx ? 100000 : 0);
  };
  const target nearest = *std::min_element(targets.begin(), targets.end(),
                                           [&](target a, target b) { return get_distance(a) < get_distance(b); });
  if (nearest.kind == code_kind::lto) return make_message(message_id::lto_never_runs, {{key::target, nearest}});
  if (nearest.kind == code_kind::ptx && nearest.suffix == target_suffix::none)
    return make_message(message_id::ptx_needs_newer_gpu, {{key::target, nearest}, {key::capability, nearest.compute}});
  std::vector<capability> supported;
  for (const capability_traits& traits : capabilities)
    if (runs_on(nearest, traits.compute)) supported.push_back(traits.compute);
  if (supported.empty()) supported.push_back(nearest.compute);
  const bool is_jetson =
      get_traits(gpu).form == form_factor::tegra && nearest.compute.major_version == gpu.major_version;
  return make_message(message_id::target_runs_elsewhere,
                      {{key::target, nearest}, {key::capabilities, supported}, {key::is_jetson, is_jetson}});
}

inline void report_no_image(const file_context& context, const unit_set& set, finding_list& findings) {
  const unit& first = *set.units[0]->content;
  const capability gpu = context.get_gpu();
  const bool is_relocatable = first.relocatable && context.file.role != file_role::image;
  const bool is_unavailable = set.units[0]->outcome == unit_outcome::unavailable;
  finding& output =
      add_unit_finding(context, set, is_unavailable ? message_id::needs_newer_gpu : message_id::no_image,
                       is_relocatable ? cuda_error::symbol_not_found : cuda_error::no_kernel_image, findings);
  if (is_unavailable)
    return static_cast<void>(output.add_detail(message_id::kernels_unavailable).add_fix(fix_kind::declare_optional));
  const bool depends_on_jetpack = select_image(context.file, first, gpu, {}).status == load_status::uncertain;
  output.add_detail(depends_on_jetpack ? message_id::jetpack_may_accept : message_id::driver_update_useless,
                    {{key::reason, explain_nearest_target(
                                       covers_file(context, set) ? context.file.targets() : get_targets(first), gpu)}});
  if (is_relocatable) output.add_detail(message_id::relocatable_error_text);
  add_rebuild_fixes(output, context);
  if (context.result.verdict == verdict::partial && !is_nvidia_library(context.file))
    output.add_fix(fix_kind::declare_optional, {{key::is_alternative, true}});
}

inline message_id get_uncertainty_reason(const image& code, capability gpu) {
  const fit result = runs_on(code.target, gpu);
  if (code.target.kind == code_kind::lto) return message_id::device_link_decides;
  if (code.target.kind > code_kind::ptx) return message_id::image_kind_not_judged;
  if (code.is_grouped && result) return message_id::group_support_unknown;
  if (result == fit::jit) return message_id::ptx_newer_than_table;
  if (result == fit::native) return message_id::cubin_format_newer;
  return gpu == capability{8, 7} ? message_id::orin_support_unconfirmed : message_id::compatibility_undocumented;
}

/// The finding for units that have an image for the GPU, which the driver does not or may not load.
inline void report_unloaded_image(const file_context& context, const unit_set& set, finding_list& findings) {
  const image& code = set.get_image();
  const machine& host = context.host;
  const loader_rules& rules = context.rules;
  const message driver = describe_driver(host.driver);
  const auto add_finding = [&](message_id id, cuda_error error, message_id reason,
                               argument_list arguments) -> finding& {
    return add_unit_finding(context, set, id, error, findings).add_detail(reason, arguments);
  };
  const auto add_update_fix = [&](cuda_version min_cuda) {
    add_driver_fix(findings.back(), host, context.get_gpu(), min_cuda, get_min_driver_version(min_cuda, host.os));
  };
  switch (set.units[0]->selection.status) {
    case load_status::sass_ignored:
      add_finding(message_id::no_ptx_for_forced_jit, cuda_error::no_kernel_image, message_id::sass_ignored,
                  {{key::variable, rules.forced_by}, {key::target, code.target}});
      return static_cast<void>(add_unset_variable_fix(findings.back(), host, rules.forced_by));
    case load_status::group_ignored:
      add_finding(message_id::no_ungrouped_image, cuda_error::no_kernel_image, message_id::group_ignored,
                  {{key::target, code.target}, {key::driver, driver}})
          .add_fix(fix_kind::rebuild_without_concat);
      return add_update_fix(first_cuda_with_groups);
    case load_status::compression:
      add_finding(message_id::zstd_unsupported, cuda_error::invalid_image, message_id::zstd_needs_driver,
                  {{key::min_cuda, first_cuda_with_zstd}, {key::driver, driver}});
      add_update_fix(first_cuda_with_zstd);
      if (!is_nvidia_library(context.file)) findings.back().add_fix(fix_kind::compress_with_lz4);
      return;
    case load_status::ptx_too_new:
      add_finding(message_id::ptx_version_unsupported, cuda_error::unsupported_ptx_version,
                  message_id::ptx_version_excess,
                  {{key::target, code.target},
                   {key::ptx_version, code.ptx},
                   {key::min_cuda, get_min_cuda_version(code.ptx)},
                   {key::driver, driver},
                   {key::limit, get_max_ptx_version(rules.cuda)}});
      if (rules.forced_by != nullptr) add_unset_variable_fix(findings.back(), host, rules.forced_by);
      add_update_fix(get_min_cuda_version(code.ptx));
      break;
    case load_status::jit_disabled:
      add_finding(message_id::jit_compiler_disabled, cuda_error::jit_disabled, message_id::jit_disabled_by,
                  {{key::variable, rules.disabled_by}});
      add_unset_variable_fix(findings.back(), host, rules.disabled_by);
      break;
    case load_status::jit_missing:
      add_finding(message_id::jit_compiler_not_found, cuda_error::jit_compiler_not_found,
                  message_id::jit_library_not_found, {})
          .add_fix(fix_kind::install_jit_library, {{key::driver, driver}});
      break;
    case load_status::jit_mismatched:
      add_finding(message_id::jit_compiler_differs, cuda_error::success, message_id::jit_library_release,
                  {{key::version, host.driver.jit_release}, {key::driver, driver}})
          .add_fix(fix_kind::use_matching_jit_library);
      break;
    default:
      add_finding(message_id::may_not_load, cuda_error::success, get_uncertainty_reason(code, context.get_gpu()),
                  {{key::target, code.target}});
  }
  add_rebuild_fixes(findings.back(), context);
}

CUDAFIT_COLD inline void report_unit_set(const file_context& context, const unit_set& set, finding_list& findings) {
  const unit_result& first = *set.units[0];
  if (first.outcome == unit_outcome::skipped) {
    set.add_details(findings.add(severity::note, message_id::units_skipped,
                                 {{key::file, get_display_name(context.file)},
                                  {key::count, set.units.size()},
                                  {key::unit_count, context.result.unit_count},
                                  {key::gpu, context.group.label}}),
                    message_id::skipped_unit);
  } else if (first.outcome == unit_outcome::unverified) {
    add_unit_finding(context, set, message_id::may_not_load, cuda_error::success, findings)
        .add_detail(message_id::content_not_read)
        .add_fix(fix_kind::install_decompressors);
  } else if (first.selection.status != load_status::no_image) {
    report_unloaded_image(context, set, findings);
  } else if (context.result.evidence.has_loading_unit ||
             evaluate_compatibility(context.file, context.get_gpu(), {}, context.settings).verdict >=
                 verdict::partial) {
    // Otherwise the driver alone prevents the file from loading, and these units are meant for other GPUs.
    report_no_image(context, set, findings);
  }
}

/// The sets are in a fixed order, so that the order of units does not change that of the findings.
CUDAFIT_COLD inline void report_unloaded_units(const file_context& context, finding_list& findings) {
  const auto get_rank = [](const unit_result& entry) {
    return entry.outcome == unit_outcome::skipped
               ? 0
               : static_cast<int>(entry.selection.status) * 8 + static_cast<int>(entry.outcome);
  };
  std::vector<int> ranks;
  for (const unit_result& entry : context.result.exceptions) insert_sorted(ranks, get_rank(entry));
  for (const int rank : ranks) {
    unit_set set;
    for (const unit_result& entry : context.result.exceptions)
      if (get_rank(entry) == rank) set.units.push_back(&entry);
    report_unit_set(context, set, findings);
  }
}

CUDAFIT_COLD inline void check_jit(const file_context& context, finding_list& findings) {
  const file_result& result = context.result;
  if (result.jit_count == 0) return;
  const bool is_rejected = is_jit_rejected(context.file, result, context.settings);
  const std::string* cache_setting = context.host.get("CUDA_CACHE_DISABLE");
  finding& output = findings.add(is_rejected ? severity::error : severity::note, message_id::ptx_is_compiled,
                                 {{key::file, get_display_name(context.file)},
                                  {key::gpu, context.group.label},
                                  {key::target, result.jit_target},
                                  {key::count, result.jit_count},
                                  {key::unit_count, result.unit_count},
                                  {key::is_partial, result.native_count > 0},
                                  {key::is_rejected, is_rejected}});
  output.add_detail(cache_setting != nullptr && *cache_setting == "1" ? message_id::jit_cost_uncached
                                                                      : message_id::jit_cost);
  const project* origin = find_project(context.file);
  if (context.rules.forced_by != nullptr)
    add_unset_variable_fix(output, context.host, context.rules.forced_by);
  else if (is_rejected || origin == nullptr || origin->id != project_id::pytorch)
    add_rebuild_fixes(output, context);
}

CUDAFIT_COLD inline void check_unused_features(const file_context& context, finding_list& findings) {
  std::vector<std::string_view> unused;
  const target native{code_kind::sass, context.get_gpu()};
  for (int i = 0; i < feature_count; ++i)
    if (const auto candidate = static_cast<feature>(i); supports(native.compute, candidate) &&
                                                        native.supports(candidate) &&
                                                        !context.result.selected.supports(candidate))
      unused.emplace_back(name_of(candidate));
  if (!unused.empty())
    findings
        .add(severity::note, message_id::target_lacks_features,
             {{key::target, context.result.selected},
              {key::file, get_display_name(context.file)},
              {key::gpu, context.group.label}})
        .add_detail(message_id::missing_features, {{key::features, unused}});
}

/// Code that a library embeds beside its units is often for some GPUs only, so it does not decide the verdict.
CUDAFIT_COLD inline void check_embedded_code(const file_context& context, finding_list& findings) {
  if (context.file.units.empty()) return;
  std::vector<target> targets;
  for (const unit& content : context.file.self_loaded) {
    for (const image& code : content.images) {
      if (runs_on(code.target, context.get_gpu()) != fit::no) return;
      insert_sorted(targets, code.target);
    }
  }
  if (!targets.empty())
    findings.add(
        severity::note, message_id::embedded_code_not_loadable,
        {{key::file, get_display_name(context.file)}, {key::gpu, context.group.label}, {key::targets, targets}});
}

CUDAFIT_COLD inline void check_code(const file_context& context, finding_list& findings) {
  const binary& file = context.file;
  report_unloaded_units(context, findings);
  check_jit(context, findings);
  check_embedded_code(context, findings);
  if (context.result.verdict > verdict::jit || !context.result.selected.is_known()) return;
  if (file.units.empty())
    findings.add(severity::note, message_id::loads_own_code,
                 {{key::file, get_display_name(file)}, {key::gpu, context.group.label}});
  if (file.source != provenance::found && file.source != provenance::dependency)
    check_unused_features(context, findings);
}

/// An imagined build of which only the toolkit is known: it can be ruled out, but not confirmed.
CUDAFIT_COLD inline verdict check_toolkit_alone(const binary& file, const machine& host, const gpu_group& group,
                                                finding_list& findings) {
  const capability gpu = group.facts->compute;
  const cuda_version toolkit = file.runtime.oldest;
  const auto can_run = [&](code_kind kind) {
    return any_of(capabilities, [&](const capability_traits& traits) {
      return can_build(toolkit, traits.compute) && runs_on({kind, traits.compute}, gpu);
    });
  };
  if (can_run(code_kind::sass)) return verdict::runs;
  const bool has_ptx = can_run(code_kind::ptx);
  finding& output = findings.add(has_ptx ? severity::warning : severity::error,
                                 has_ptx ? message_id::toolkit_predates_gpu : message_id::toolkit_has_no_target,
                                 {{key::toolkit, toolkit}, {key::gpu, group.label}});
  output.add_detail(message_id::gpu_capability, {{key::capability, gpu}})
      .set_cuda_error(has_ptx ? cuda_error::success : cuda_error::no_kernel_image);
  add_rebuild_fixes(output, find_project(file), host, gpu);
  return has_ptx ? verdict::uncertain : verdict::fails;
}

CUDAFIT_END_DETAIL
