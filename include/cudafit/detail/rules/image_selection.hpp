// Which image the driver selects for one unit.
#pragma once

#include <cstdlib>

#include "../../model/machine.hpp"
#include "../base/containers.hpp"

CUDAFIT_BEGIN_DETAIL

/// What a machine's driver can load. What is not known does not restrict it.
struct loader_rules {
  cuda_version cuda;
  bool cuda_is_floor = false;
  const char* forced_by = nullptr;    ///< the variable that makes the driver ignore SASS
  const char* disabled_by = nullptr;  ///< the variable that disables the JIT compiler
  bool is_jit_missing = false;
  bool is_jit_mismatched = false;
};

/// The PTX form of a variable, once set, overrides the other. The driver compares a leading number with 1.
inline const char* find_enabled_variable(const machine& host, const char* ptx_form, const char* other_form) {
  for (const char* name : {ptx_form, other_form})
    if (const std::string* value = host.get(name); value != nullptr)
      return std::strtol(value->c_str(), nullptr, 10) == 1 ? name : nullptr;
  return nullptr;
}

inline loader_rules get_loader_rules(const machine& host) {
  const driver_facts& driver = host.driver;
  const bool is_mismatched = driver.jit_release.is_known() &&
                             (driver.release.is_known() ? driver.jit_release != driver.release
                                                        : get_cuda_version(driver.jit_release) != driver.cuda);
  return {driver.cuda,
          driver.cuda_is_floor,
          find_enabled_variable(host, "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"),
          find_enabled_variable(host, "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"),
          driver.jit == library_state::missing,
          is_mismatched};
}

enum class load_status : unsigned char {
  native,
  jit,
  uncertain,
  no_image,
  // From here on an image is compatible with the GPU, but this driver does not use it.
  sass_ignored,
  group_ignored,
  ptx_too_new,
  jit_disabled,
  jit_missing,
  jit_mismatched,
  compression,
};

inline constexpr cuda_version first_cuda_with_zstd{12, 4};

/// Driver 580 ignores the images that nvcc --concat groups, and CUDA 13.5 writes them. Those between were not measured.
inline constexpr cuda_version last_cuda_without_groups{13, 0};
inline constexpr cuda_version first_cuda_with_groups{13, 5};

struct image_selection {
  load_status status = load_status::no_image;
  const image* code = nullptr;
};

/// The rule of `runs_on`, narrowed by what the driver's version decides.
inline fit evaluate_image(const image& code, capability gpu, const loader_rules& rules) {
  const fit result = runs_on(code.target, gpu);
  if (result == fit::no || !rules.cuda.is_known()) return result;
  if (code.is_grouped && rules.cuda < first_cuda_with_groups)
    return rules.cuda <= last_cuda_without_groups ? fit::no : fit::uncertain;
  const bool is_old_orin = gpu == capability{8, 7} && rules.cuda.major_version < 13;
  return result == fit::uncertain && is_old_orin && code.target.kind == code_kind::sass ? fit::no : result;
}

inline load_status get_jit_status(const image& ptx, const loader_rules& rules) {
  if (rules.disabled_by != nullptr) return load_status::jit_disabled;
  if (rules.is_jit_missing) return load_status::jit_missing;
  if (rules.is_jit_mismatched) return load_status::jit_mismatched;
  if (rules.cuda.is_known() && ptx.ptx > get_max_ptx_version(rules.cuda))
    return rules.cuda_is_floor ? load_status::uncertain : load_status::ptx_too_new;
  return load_status::jit;
}

/// Whether the device link could have made `linked` from one of an object's images.
inline bool is_link_input_for(const unit& object, const image& linked) {
  return any_of(object.images, [&](const image& code) {
    return static_cast<bool>(runs_on(code.target.kind == code_kind::lto ? code.target.as(code_kind::ptx) : code.target,
                                     linked.target.compute));
  });
}

/// The highest compatible SASS, else the highest compatible PTX. The driver does not fall back to a lower one.
/// With `object`, only the linked images that it could be an input for are candidates.
inline image_selection select_image(const std::vector<image>& images, capability gpu, const loader_rules& rules,
                                    const unit* object = nullptr) {
  const image* sass = nullptr;
  const image* ptx = nullptr;
  const image* uncertain = nullptr;
  image_selection selection;
  for (const image& code : images) {
    const fit result = evaluate_image(code, gpu, rules);
    if (result == fit::no && code.is_grouped && runs_on(code.target, gpu))
      selection = {load_status::group_ignored, &code};
    if (result == fit::no || (object != nullptr && !is_link_input_for(*object, code))) continue;
    const image*& highest = result == fit::native ? sass : result == fit::jit ? ptx : uncertain;
    if (highest == nullptr || highest->target < code.target) highest = &code;
  }
  if (sass != nullptr && rules.forced_by == nullptr)
    selection = {load_status::native, sass};
  else if (ptx != nullptr)
    selection = {get_jit_status(*ptx, rules), ptx};
  else if (sass != nullptr)
    return {load_status::sass_ignored, sass};
  if (selection.status > load_status::jit && uncertain != nullptr && rules.forced_by == nullptr)
    selection = {load_status::uncertain, uncertain};
  const bool needs_zstd = selection.code != nullptr && selection.code->compression == compression::zstd;
  if (needs_zstd && rules.cuda.is_known() && rules.cuda < first_cuda_with_zstd &&
      selection.status != load_status::group_ignored)
    selection.status = load_status::compression;
  return selection;
}

inline image_selection select_image(const binary& file, const unit& content, capability gpu, loader_rules rules) {
  if (file.format == file_format::cubin) rules.forced_by = nullptr;  // a bare cubin loads whatever the variable is
  const image_selection own = select_image(content.images, gpu, rules);
  // NVIDIA does not document a cubin of a newer format than the driver. In a host file the runtime's version decides.
  if (file.role == file_role::image && own.status == load_status::native && own.code->cubin_abi >= 8 &&
      gpu.major_version < 10 && rules.cuda.is_known() && rules.cuda.major_version < 13)
    return {load_status::uncertain, own.code};
  if (own.status == load_status::no_image && (file.role == file_role::object || file.format == file_format::archive))
    for (const image& code : content.images)
      if (code.target.kind == code_kind::lto && runs_on(code.target.as(code_kind::ptx), gpu))
        return {load_status::uncertain, &code};
  if (!content.relocatable) return own;
  const image_selection linked = select_image(file.linked, gpu, rules, &content);
  return linked.status == load_status::native ||
                 (linked.status == load_status::uncertain && own.status > load_status::uncertain)
             ? linked
             : own;
}

CUDAFIT_END_DETAIL
