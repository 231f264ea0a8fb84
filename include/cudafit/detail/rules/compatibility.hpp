// The verdict of one file on one GPU, from the image that the driver selects for each unit.
//
// Libraries keep kernels for other GPUs on purpose, and builds also leave stale objects by mistake. A unit that does
// not load is skipped only on evidence of purpose. docs/verdicts.md has the table of `classify_unit`.
#pragma once

#include <climits>

#include "../../model/finding.hpp"
#include "../../tables/libraries.hpp"
#include "file_filter.hpp"
#include "image_selection.hpp"

CUDAFIT_BEGIN_DETAIL

/// The number of architecture majors that a unit names.
inline int get_width(const unit& content) {
  unsigned long long majors = 0;
  int width = 0;
  for (const image& code : content.images) {
    const unsigned long long bit = 1ULL << (static_cast<unsigned>(code.target.compute.major_version) % 64U);
    if (code.target.kind <= code_kind::ptx && (majors & bit) == 0) {
      majors |= bit;
      ++width;
    }
  }
  return width;
}

/// What the units that load show, in one file or in the pooled libraries of one package.
struct load_evidence {
  bool has_loading_unit = false;
  int max_width = 0;
  int min_sass_width = INT_MAX;  ///< of the units that load as SASS

  void merge(const load_evidence& other) {
    has_loading_unit = has_loading_unit || other.has_loading_unit;
    max_width = std::max(max_width, other.max_width);
    min_sass_width = std::min(min_sass_width, other.min_sass_width);
  }
  /// A narrow unit for this GPU, beside wide ones, shows that the code is partitioned by architecture.
  bool has_counterpart() const { return min_sass_width < max_width; }
};

enum class unit_outcome : unsigned char {
  skipped,      ///< meant for other GPUs
  unavailable,  ///< needs a newer GPU, and may or may not be used on this one
  unverified,   ///< compressed and not read, so it may have no device code
  uncertain,    ///< may not load, or is prevented by the driver and may not be used
  failing,
};

/// A unit that is not certain to load.
struct unit_result {
  const unit* content;
  image_selection selection;
  unit_outcome outcome = unit_outcome::failing;
};

/// One file on one GPU.
struct file_result {
  cudafit::verdict verdict = verdict::runs;
  target selected;         ///< for most units
  target common_features;  ///< supports the features that every loading unit was compiled with
  target jit_target;       ///< the lowest PTX that is compiled
  int unit_count = 0;
  int native_count = 0;
  int jit_count = 0;
  load_evidence evidence;
  std::vector<unit_result> exceptions;

  int get_skipped_count() const {
    return static_cast<int>(std::count_if(exceptions.begin(), exceptions.end(), [](const unit_result& entry) {
      return entry.selection.status > load_status::uncertain;
    }));
  }
};

/// Counts how often each target is selected.
class target_histogram {
 public:
  void add(target code) {
    const auto match = std::find_if(bins_.begin(), bins_.end(), [&](const bin& entry) { return entry.code == code; });
    ++(match != bins_.end() ? *match : bins_.emplace_back(bin{code, 0})).count;
  }
  /// The lower target wins a tie, so that the order of units does not matter.
  target get_mode() const {
    bin mode{};
    for (const bin& entry : bins_)
      if (entry.count > mode.count || (entry.count == mode.count && entry.code < mode.code)) mode = entry;
    return mode.code;
  }

 private:
  struct bin {
    target code;
    int count;
  };
  std::vector<bin> bins_;
};

/// The target whose features an image can use: SASS has those of the virtual architecture that it was compiled from.
/// Unknown, with no feature, if that has not been read.
inline target get_feature_target(const image& code) {
  const bool is_imagined = code.uncompressed_size == 0;
  if (code.target.kind != code_kind::sass || is_imagined || code.virtual_target == code.target.compute)
    return code.target;
  return {code_kind::sass, code.virtual_target};
}

inline void add_loading_unit(file_result& result, const image_selection& selection) {
  const target features = get_feature_target(*selection.code).limit_features_to(selection.code->target);
  result.common_features =
      result.native_count + result.jit_count == 0 ? features : result.common_features.limit_features_to(features);
  if (selection.status == load_status::native) return static_cast<void>(++result.native_count);
  if (result.jit_count++ == 0 || selection.code->target < result.jit_target) result.jit_target = selection.code->target;
}

/// The first pass: selects an image for each unit. A file that loads its own containers needs only one of them.
inline file_result select_images(const binary& file, capability gpu, const loader_rules& rules) {
  file_result result;
  target_histogram histogram;
  const bool is_self_loaded = file.units.empty();
  for (const unit& content : is_self_loaded ? file.self_loaded : file.units) {
    const image_selection selection = select_image(file, content, gpu, rules);
    const bool is_native = selection.status == load_status::native;
    ++result.unit_count;
    if (selection.status <= load_status::uncertain) {
      const int width = is_self_loaded ? 0 : get_width(content);
      result.evidence.merge({true, width, is_native && !is_self_loaded ? width : INT_MAX});
    }
    if (selection.status > load_status::jit) {
      result.exceptions.push_back({&content, selection});
      continue;
    }
    if (is_self_loaded && is_native) {
      result.jit_count = 0;
      histogram = {};
    }
    add_loading_unit(result, selection);
    histogram.add(selection.code->target);
    if (is_self_loaded && is_native) break;
  }
  result.selected = histogram.get_mode();
  if (is_self_loaded && result.evidence.has_loading_unit) {
    const auto is_alternative = [&](const unit_result& entry) {
      return result.selected.is_known() || entry.selection.status != load_status::uncertain;
    };
    result.exceptions.erase(std::remove_if(result.exceptions.begin(), result.exceptions.end(), is_alternative),
                            result.exceptions.end());
  }
  return result;
}

/// What is known of the file of a unit.
struct unit_context {
  capability gpu;
  load_evidence evidence;
  bool is_in_library;  ///< or in a package
  bool is_nvidia;
  bool is_strict;
};

/// The outcome of a unit that does not load and is not optional. The first condition that holds decides.
inline unit_outcome classify_unit(const unit& content, const unit_context& context) {
  if (!context.evidence.has_loading_unit || context.is_strict) return unit_outcome::failing;
  if (all_of(content.images, [](const image& code) { return code.target.suffix != target_suffix::none; }))
    return unit_outcome::skipped;
  if (get_width(content) >= context.evidence.max_width) return unit_outcome::failing;
  if (context.is_nvidia || (context.is_in_library && context.evidence.has_counterpart())) return unit_outcome::skipped;
  const bool needs_newer_gpu =
      all_of(content.images, [&](const image& code) { return code.target.compute > context.gpu; });
  return needs_newer_gpu && context.is_in_library ? unit_outcome::unavailable : unit_outcome::failing;
}

inline bool is_nvidia_library(const binary& file) { return get_library_kind(file.path) == library_kind::toolkit; }

/// Whether a unit is SASS and PTX for one architecture major, of which this GPU could use only the PTX.
inline bool is_for_other_architecture(const unit_result& entry, capability gpu) {
  return get_width(*entry.content) == 1 && any_of(entry.content->images, [&](const image& code) {
           return code.target.kind == code_kind::sass && code.target.compute.major_version != gpu.major_version;
         });
}

/// The second pass: decides each unit that does not load, and the verdict. `pool` is the evidence of the package.
inline void classify_units(file_result& result, const binary& file, capability gpu, const policy& settings,
                           const load_evidence* pool = nullptr) {
  const bool is_library = file.role == file_role::library;
  const unit_context context{gpu, pool != nullptr ? *pool : result.evidence, is_library || pool != nullptr,
                             !result.exceptions.empty() && is_nvidia_library(file), settings.strict};
  unit_outcome worst = unit_outcome::skipped;
  for (unit_result& entry : result.exceptions) {
    const load_status status = entry.selection.status;
    const bool is_declared = is_optional(file, *entry.content, settings);
    entry.outcome = is_declared                        ? unit_outcome::skipped
                    : status == load_status::uncertain ? unit_outcome::uncertain
                                                       : classify_unit(*entry.content, context);
    // A unit with an image for this GPU is not meant for other GPUs only, except that NVIDIA's libraries keep the PTX
    // of per-architecture units beside the SASS that this GPU uses.
    if (!is_declared && status > load_status::no_image && entry.outcome < unit_outcome::failing &&
        !(context.is_nvidia && result.native_count > 0 && is_for_other_architecture(entry, gpu)))
      entry.outcome = unit_outcome::uncertain;
    if (entry.outcome == unit_outcome::failing && entry.content->is_content_unknown &&
        context.evidence.has_loading_unit)
      entry.outcome = unit_outcome::unverified;
    worst = std::max(worst, entry.outcome);
  }
  if (worst == unit_outcome::failing)
    result.verdict = context.evidence.has_loading_unit ? verdict::partial : verdict::fails;
  else if (worst != unit_outcome::skipped)
    result.verdict = verdict::uncertain;
  else if (result.jit_count > (is_library ? result.native_count : 0))
    result.verdict = verdict::jit;
  if (result.verdict == verdict::jit && result.selected.kind != code_kind::ptx) result.selected = result.jit_target;
}

/// Whether the policy rejects the PTX that a file needs. Users cannot rebuild NVIDIA's libraries.
inline bool is_jit_rejected(const binary& file, const file_result& result, const policy& settings) {
  return settings.no_jit && result.jit_count > 0 && (settings.strict || !is_nvidia_library(file));
}

/// Both passes, for a file on its own.
inline file_result evaluate_compatibility(const binary& file, capability gpu, const loader_rules& rules,
                                          const policy& settings) {
  file_result result = select_images(file, gpu, rules);
  classify_units(result, file, gpu, settings);
  return result;
}

CUDAFIT_END_DETAIL
