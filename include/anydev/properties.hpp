#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace anydev {

/// What a client's device offers to kernels. One that needs more is refused as `missing_feature` before it runs.
struct Properties {
  std::string name;
  /// What code is generated for, such as "x86-64-v3" or "sm_90".
  std::string target;
  /// The threads in one block, and the bytes of its shared arrays.
  std::uint32_t max_block_size = 0;
  std::uint32_t max_shared_bytes = 0;
  /// The most blocks along each axis of a grid.
  std::array<std::uint32_t, 3> max_blocks{};
  std::uint64_t max_buffer_bytes = 0;
  /// Whether `lang::fma` rounds once.
  bool fused_multiply_add = false;
  /// Whether kernels may use `double`.
  bool f64 = true;
  /// Atomics on 64-bit integers and on f64.
  bool atomics64 = true;
  /// `lang::fence` and `lang::block_fence`.
  bool fences = true;
  /// Without this, subnormals may be flushed, division and square root are approximate, and the driver may regroup
  /// products and assume that numbers are finite. A kernel with `FloatMode::strict` that computes with floats needs it.
  bool ieee_floats = true;

  // For choosing a kernel's schedule.

  /// The CPU's threads or the GPU's multiprocessors; 0 if unknown.
  std::uint32_t processors = 0;
  /// The floats in one of the CPU's vectors; 0 on other devices.
  std::uint32_t vector_lanes = 0;
  /// A thread gains by moving this many bytes as one struct; 0 if it does not.
  std::uint32_t wide_access_bytes = 0;
  /// Whether a `lang::WarpMatrix` multiplies that type on matrix units.
  bool matrix_f16 = false;
  bool matrix_bf16 = false;
  /// Whether `add_block_product` has faster ones for both types, as on an H100.
  bool matrix_groups = false;
  /// Whether a thread goes on while a copy that `lang::Tile::start_copy` began is under way.
  bool background_copies = false;
};

/// The stages that a kernel goes through on one device, as text.
struct Listing {
  std::string traced_ir;
  /// Empty on the interpreter, like `code`.
  std::string optimized_ir;
  /// Assembly or source for the device.
  std::string code;
};

/// A device's memory pool, in bytes as the pool rounds them.
struct MemoryStats {
  std::uint64_t in_use = 0;
  std::uint64_t peak_in_use = 0;
  /// Freed, and kept for reuse.
  std::uint64_t cached = 0;
  /// The allocations that were served from the cache, and those that went to the driver.
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
};

/// One launch, by the device's clock.
struct KernelTime {
  std::string name;
  double seconds = 0;
};

}  // namespace anydev
