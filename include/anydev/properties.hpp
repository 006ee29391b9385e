#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace anydev {

/// What a client's device offers to kernels.
struct Properties {
  std::string name;
  /// What code is generated for, such as "x86-64-v3".
  std::string target;
  std::uint32_t max_block_size = 0;
  std::uint32_t max_shared_bytes = 0;
  /// The most blocks along each axis of a grid.
  std::array<std::uint32_t, 3> max_blocks{};
  /// Whether `lang::fma` rounds once.
  bool fused_multiply_add = false;
};

/// The stages that a kernel goes through on one device, as text.
struct Listing {
  std::string traced_ir;
  /// Empty on the interpreter, like `code`.
  std::string optimized_ir;
  /// Assembly for the device.
  std::string code;
};

}  // namespace anydev
