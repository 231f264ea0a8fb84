// The fields of a snapshot. docs/snapshots.md describes the format.
#pragma once

#include "machine.hpp"

CUDAFIT_BEGIN_DETAIL

// Each of these calls `visit(name, field)` for the stored fields, so that writing and reading cannot drift apart.

template <class Gpu, class Visit>
void for_each_gpu_field(Gpu& gpu, Visit&& visit) {
  visit("name", gpu.name);
  visit("capability", gpu.compute);
  visit("uuid", gpu.uuid);
  visit("pci_address", gpu.pci_address);
  visit("pci_device", gpu.pci_device);
  visit("memory", gpu.memory);
  visit("multiprocessors", gpu.multiprocessors);
  visit("ordinal", gpu.ordinal);
  visit("driven", gpu.driven);
  visit("kernel_driver", gpu.kernel_driver);
  visit("node", gpu.node);
  visit("compute_mode", gpu.mode);
  visit("held", gpu.held);
  visit("watchdog", gpu.watchdog);
  visit("mps", gpu.mps);
  visit("fabric_pending", gpu.fabric_pending);
  visit("mig", gpu.mig);
  visit("mig_instances", gpu.mig_instances);
}

template <class Driver, class Visit>
void for_each_driver_field(Driver& driver, Visit&& visit) {
  visit("library", driver.library);
  visit("library_path", driver.library_path);
  visit("release", driver.release);
  visit("cuda", driver.cuda);
  visit("cuda_is_floor", driver.cuda_is_floor);
  visit("module", driver.module);
  visit("module_release", driver.module_release);
  visit("jit", driver.jit);
  visit("jit_release", driver.jit_release);
  visit("start", driver.start);
}

template <class Host, class Visit>
void for_each_host_field(Host& host, Visit&& visit) {
  visit("nvidia_on_bus", host.nvidia_on_bus);
  visit("control_node", host.control_node);
  visit("uvm_node", host.uvm_node);
  visit("container", host.container);
  visit("secure_boot", host.secure_boot);
  visit("slurm", host.slurm);
  visit("forked", host.forked);
  visit("address_sanitizer", host.address_sanitizer);
  visit("address_limit", host.address_limit);
  visit("l4t", host.l4t);
  visit("tdr_seconds", host.tdr_seconds);
}

CUDAFIT_END_DETAIL
