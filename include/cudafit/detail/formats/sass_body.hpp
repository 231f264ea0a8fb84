// Classifies a kernel's SASS. From sm_70 an instruction is 16 bytes, and starts with its opcode and predicate.
#pragma once

#include "../../model/kernel.hpp"
#include "../../tables/version.hpp"
#include "byte_range.hpp"

CUDAFIT_BEGIN_DETAIL

/// The functions outside its own section that a kernel refers to.
struct callee_set {
  bool has_printf = false;
  bool has_assert = false;
  bool has_other = false;

  void add(std::string_view name) {
    (name == "vprintf" ? has_printf : name == "__assertfail" ? has_assert : has_other) = true;
  }
};

/// The thread count of a `.maxntid` shape, capped above every GPU's limit.
inline int to_launch_bound(extent shape) { return static_cast<int>(shape.volume() < 65536 ? shape.volume() : 65536); }

/// The low nine bits of the control-flow opcodes; the bits above select the operand form.
struct sass_opcode {
  enum : unsigned { nop = 0x118, call_absolute = 0x143, branch = 0x147, exit = 0x14d, trap = 0x15c };
};

/// Register moves, integer arithmetic, constant loads, stack stores, and calls and returns within the section.
inline bool has_no_side_effect(unsigned opcode) {
  for (const unsigned listed :
       {0x002U, 0x005U, 0x00cU, 0x010U, 0x011U, 0x012U, 0x016U, 0x019U, 0x01cU, 0x024U, 0x025U, 0x031U,
        0x035U, 0x036U, 0x082U, 0x08cU, 0x090U, 0x092U, 0x0b9U, 0x0caU, 0x119U, 0x141U, 0x144U, 0x145U,
        0x146U, 0x148U, 0x14eU, 0x150U, 0x182U, 0x187U, 0x1acU, 0x1c3U, 0x1cbU, 0x1ceU})
    if (opcode == listed) return true;
  return false;
}

/// No stub is longer, not counting the prologue of sm_87.
inline constexpr std::size_t max_stub_size = 1024;
inline constexpr std::size_t sm_87_prologue_size = 0x140;

inline kernel_body classify_sass(std::string_view text, capability architecture, callee_set callees) {
  constexpr std::size_t instruction_size = 16;
  constexpr unsigned volta_prologue = 0xf389;  // a shuffle that is never executed
  if (architecture == capability{8, 7} && text.size() > sm_87_prologue_size && read_u16(text, 0) == 0x7c0c)
    text.remove_prefix(sm_87_prologue_size);
  if (text.size() > max_stub_size || callees.has_other) return kernel_body::code;
  if (architecture < capability{7, 0}) return kernel_body::unknown;

  bool has_exit = false, has_trap = false, has_call = false, is_conditional = false;
  int branch_count = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += instruction_size) {
    const unsigned word = read_u16(text, offset);
    const unsigned opcode = word & 0x1ffU;
    if (opcode == sass_opcode::nop || word == volta_prologue) continue;
    if (opcode == sass_opcode::exit)
      has_exit = true;
    else if (opcode == sass_opcode::trap)
      has_trap = true;
    else if (opcode == sass_opcode::call_absolute)
      has_call = true;
    else if (opcode == sass_opcode::branch)
      ++branch_count;
    else if (!has_no_side_effect(opcode))
      return kernel_body::code;
    const bool is_control_flow = opcode >= sass_opcode::call_absolute && opcode <= sass_opcode::trap;
    is_conditional = is_conditional || (is_control_flow && word >> 12U != 7);
  }

  if (has_call != (callees.has_printf || callees.has_assert)) return kernel_body::code;  // through a pointer
  // Every section ends with a branch to itself. Other branches matter unless no path leaves the kernel.
  if ((is_conditional || branch_count > 1) && (has_exit || callees.has_assert)) return kernel_body::code;
  if (callees.has_assert) return kernel_body::assertion;
  if (has_trap) return kernel_body::trap;
  return !has_exit ? kernel_body::code : callees.has_printf ? kernel_body::print : kernel_body::empty;
}

CUDAFIT_END_DETAIL
