#pragma once

// Kernels as WGSL, and how the wgpu runtime calls them. Binding 0 is a uniform buffer: a `WgslHeader`, a `WgslBuffer`
// for each buffer argument, then the scalar arguments. Binding 1 is a `WgslFault`. The kernel's buffers follow.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/kernel.hpp"

namespace anydev::codegen::source {

struct WgslHeader {
  /// Numbers that the driver's compiler cannot see through.
  std::array<std::uint32_t, 2> zeros{};
  std::uint32_t few_turns = 6;
  /// A grid may take several dispatches.
  std::array<std::uint32_t, 3> first_block{};
  std::array<std::uint32_t, 3> blocks{};
  std::uint32_t padding = 0;
  std::uint64_t fault_code = 0;
};

struct WgslBuffer {
  /// In bytes, from the start of the binding.
  std::uint32_t offset;
  std::uint32_t count;
};

/// Written by the first thread that ends with a fault.
struct WgslFault {
  enum Kind : std::uint32_t { none, out_of_range, loop_cut_short };

  std::uint32_t claimed;
  Kind kind;
  std::uint64_t code;
};

inline constexpr std::uint32_t wgsl_first_buffer_binding = 2;

struct WgslTarget {
  bool native_int64 = false;
  bool subgroups = false;
  /// WGSL's own f16 keeps every value, and its bits while it is only moved.
  bool native_f16 = false;
  /// The driver's single operations keep to IEEE 754, so whole kernels are made to.
  bool ieee_floats = false;
};

struct WgslShader {
  struct Binding {
    /// The first of the buffer arguments that share it.
    std::uint32_t argument;
    bool writable;
  };

  std::string text;
  std::vector<Binding> bindings;
  /// Of binding 0.
  std::uint32_t launch_bytes = 0;
  /// The kernel's arrays, and what emulating warps takes.
  std::uint64_t shared_bytes = 0;
};

/// A shader may assume that its bindings do not overlap. So `sharing` has, for each buffer argument, the first argument
/// in the same piece of memory, and the two get one binding. The kernel is in SSA form; its entry point is `main`.
WgslShader print_wgsl(const ir::Kernel& ssa, WgslTarget target, std::span<const std::uint32_t> sharing);

}  // namespace anydev::codegen::source
