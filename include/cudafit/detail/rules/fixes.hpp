// Fixes that several rules share.
#pragma once

#include "../../tables/projects.hpp"
#include "phrases.hpp"

CUDAFIT_BEGIN_DETAIL

/// The project that a file belongs to, or null.
inline const project* find_project(const binary& file) { return find_project(file.path, file.imports); }

inline finding& add_set_variable_fix(finding& result, const machine& host, std::string_view name,
                                     std::string_view value) {
  return result.add_fix(host.os == operating_system::windows ? fix_kind::set_windows_variable : fix_kind::set_variable,
                        {{key::variable, name}, {key::value, value}});
}

inline finding& add_unset_variable_fix(finding& result, const machine& host, std::string_view name) {
  return result.add_fix(
      host.os == operating_system::windows ? fix_kind::unset_windows_variable : fix_kind::unset_variable,
      {{key::variable, name}, {key::is_alternative, !result.fixes.empty()}});
}

/// Says how to get a driver for `min_cuda`, or that this GPU has none.
inline void add_driver_fix(finding& result, const machine& host, capability gpu, cuda_version min_cuda,
                           driver_version min_driver) {
  const cuda_version max_cuda = get_traits(gpu).last_driver_cuda;
  if (max_cuda.is_known() && min_cuda > max_cuda) {
    result.add_detail(message_id::no_newer_driver, {{key::capability, gpu}, {key::max_cuda, max_cuda}});
  } else if (is_tegra(host, gpu)) {
    result.add_fix(fix_kind::update_jetpack, {{key::min_cuda, min_cuda}});
  } else {
    result.add_fix(fix_kind::update_driver,
                   {{key::driver, min_driver.is_known() ? describe_driver_range(gpu, min_driver)
                                                        : describe_min_driver({}, min_cuda)},
                    {key::is_wsl, host.os == operating_system::wsl}});
    result.min_driver_version = min_driver;
  }
}

/// Keeps a driver update that fixes one error from leaving another.
inline void align_driver_fixes(finding_list& findings) {
  driver_version required_driver;
  for (const finding& result : findings)
    if (result.severity == severity::error) required_driver = std::max(required_driver, result.min_driver_version);
  for (finding& result : findings)
    if (result.min_driver_version.is_known() && result.min_driver_version < required_driver)
      result.add_detail(message_id::newer_driver_required, {{key::min_driver, required_driver}});
}

/// The first PyTorch build that has code for a GPU and that the driver runs, or else the first with such code. Within
/// one CUDA major, a build that is not newer than the driver is preferred. Null if none has code for the GPU.
CUDAFIT_COLD inline const torch_build* find_torch_build(const machine& host, capability gpu) {
  const bool is_arm = host.cpu == processor::aarch64 || is_tegra(host, gpu);
  const torch_build* newest = nullptr;
  const torch_build* runnable = nullptr;
  for (const torch_build& build : torch_builds) {
    const auto runs = [&](std::string_view name) {
      return static_cast<bool>(runs_on(target::parse(std::string(name).c_str()), gpu));
    };
    if (!gpu.is_known() || !any_of(split(is_arm ? build.arm_targets : build.x86_targets, " "), runs)) continue;
    if (runnable != nullptr && runnable->cuda.major_version != build.cuda.major_version) break;
    if (host.driver.cuda >= build.cuda) return &build;
    if (runnable == nullptr && host.driver.cuda >= get_min_driver_cuda_version(build.cuda)) runnable = &build;
    if (newest == nullptr) newest = &build;
  }
  return runnable != nullptr ? runnable : newest;
}

/// In order: the driver, removing the installed package, and a build that has code for this GPU.
CUDAFIT_COLD inline void add_torch_fixes(finding& result, const machine& host, capability gpu) {
  const torch_build* build = find_torch_build(host, gpu);
  if (build != nullptr && host.driver.cuda < get_min_driver_cuda_version(build->cuda) && !is_tegra(host, gpu))
    result.add_fix(host.driver.cuda.is_known() ? fix_kind::update_driver_first : fix_kind::verify_driver_first,
                   {{key::driver, describe_driver_range(gpu, get_min_driver_for_runtime(build->cuda, host.os))}});
  result.add_fix(fix_kind::remove_torch);
  if (build != nullptr)
    result.add_fix(fix_kind::install_torch_build, {{key::capability, gpu}, {key::index, build->index}});
  else if (!gpu.is_known())
    result.add_fix(fix_kind::install_torch_for_gpu);
  else
    result.add_fix(is_tegra(host, gpu) ? fix_kind::install_jetson_torch : fix_kind::build_torch,
                   {{key::capability, gpu}});
}

/// The targets of a rebuild, and the toolkits that build all of them.
struct rebuild_plan {
  std::vector<target> targets;
  std::vector<target> dropped;  ///< no toolkit builds these together with the others
  cuda_version min_cuda;
  cuda_version max_cuda;

  CUDAFIT_COLD void add(target code) {
    const cuda_version first = std::max(min_cuda, get_first_toolkit(code));
    cuda_version last = get_traits(code.compute).last_toolkit;
    if (!last.is_known() || (max_cuda.is_known() && max_cuda < last)) last = max_cuda;
    if (last.is_known() && last < first) return dropped.push_back(code);
    insert_sorted(targets, code);
    min_cuda = first;
    max_cuda = last;
  }
};

/// How to get code for a GPU, in the project's own terms if it is known. A list that replaces the build's own has
/// `current_targets` too, so that the GPUs that worked still do.
inline void add_rebuild_fixes(finding& result, const project* origin, const machine& host, capability gpu,
                              const std::vector<target>& current_targets = {}) {
  if (origin != nullptr && origin->id == project_id::pytorch) return add_torch_fixes(result, host, gpu);
  const target added{code_kind::sass, gpu};
  rebuild_plan plan;
  plan.add(added);
  for (const target& code : current_targets)
    if (code.kind <= code_kind::lto) plan.add(code.kind == code_kind::lto ? code.as(code_kind::sass) : code);
  // One list fixes every GPU of the machine, whichever finding it is copied from.
  for (const gpu_facts& other : host.gpus)
    if (other.compute.is_known() &&
        !any_of(plan.targets, [&](target code) { return runs_on(code, other.compute) == fit::native; }))
      plan.add({code_kind::sass, other.compute});
  if (!plan.dropped.empty())
    result.add_detail(message_id::targets_need_other_toolkit, {{key::targets, plan.dropped}, {key::target, added}});
  const message toolkit_range = describe_toolkit_range(gpu, plan.min_cuda, plan.max_cuda);
  const auto add_fix = [&](fix_kind kind) {
    result.add_fix(kind, {{key::capability, gpu}, {key::targets, plan.targets}, {key::toolkit, toolkit_range}});
  };
  if (origin != nullptr) return add_fix(origin->rebuild);
  // A -gencode flag replaces nvcc's default target, and adds to any other.
  const bool may_be_default =
      current_targets.size() == 2 && current_targets[0].as(code_kind::ptx) == current_targets[1];
  add_fix(may_be_default ? fix_kind::set_nvcc_targets : fix_kind::add_nvcc_target);
  add_fix(current_targets.empty() ? fix_kind::add_cmake_target : fix_kind::set_cmake_targets);
}

inline void add_watchdog_fixes(finding& result, const machine& host, capability gpu) {
  const bool is_windows = host.os == operating_system::windows || host.os == operating_system::wsl;
  const bool is_jetson = is_tegra(host, gpu);
  const bool is_unknown = host.os == operating_system::unknown && !is_jetson;
  if (is_jetson)
    result.add_detail(message_id::jetson_watchdog_limit);
  else if (is_windows)
    result.add_detail(message_id::windows_watchdog_limit,
                      {{key::limit, host.host.tdr_seconds > 0 ? host.host.tdr_seconds : 2}});
  else
    result.add_detail(message_id::display_watchdog_limit, {{key::is_unknown, is_unknown}});
  result.add_fix(fix_kind::shorten_launches);
  if (is_jetson) result.add_fix(fix_kind::disable_jetson_watchdog);
  if (is_windows || is_unknown) result.add_fix(fix_kind::raise_tdr_delay);
  if (!is_jetson && !is_windows) result.add_fix(fix_kind::disable_x11_watchdog);
}

CUDAFIT_END_DETAIL
