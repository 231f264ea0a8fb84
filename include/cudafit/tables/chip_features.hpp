// Features that differ between chips of one capability.
#pragma once

#include <string_view>

#include "feature.hpp"

CUDAFIT_BEGIN_DETAIL

/// TU116 and TU117 have capability 7.5 and no tensor cores. Drivers before R570 and pasted text give no PCI id, so the
/// model number counts too: GTX 16, MX450, MX550, T400 to T2000, and CMP 30HX.
constexpr bool lacks_tensor_cores(unsigned pci_device, std::string_view name) noexcept {
  if ((pci_device >= 0x1f81 && pci_device <= 0x1ff9) || (pci_device >= 0x2182 && pci_device <= 0x21d1)) return true;
  constexpr unsigned model_numbers[] = {30, 116, 117, 400, 450, 500, 550, 600, 1000, 1200, 1630, 1650, 1660, 2000};
  unsigned number = 0;
  for (std::size_t i = 0; i <= name.size(); ++i) {
    const bool is_digit = i < name.size() && name[i] >= '0' && name[i] <= '9';
    for (const unsigned model_number : model_numbers)
      if (!is_digit && number == model_number) return true;
    number = is_digit ? number * 10 + static_cast<unsigned>(name[i] - '0') : 0;
  }
  return name.find("GTX 16") != std::string_view::npos;  // a name that nvidia-smi truncated
}

constexpr bool chip_supports(capability compute, unsigned pci_device, std::string_view name, feature which) noexcept {
  const bool needs_tensor_cores =
      which == feature::tensor_fp16 || which == feature::tensor_int8 || which == feature::tensor_int4;
  if (needs_tensor_cores && compute == capability{7, 5} && lacks_tensor_cores(pci_device, name)) return false;
  return supports(compute, which);
}

CUDAFIT_END_DETAIL
