#pragma once

// What `group_product` computes, and the layout of the tiles that it reads, which is NVIDIA's 128-byte swizzle.

#include <bit>
#include <cstdint>

#include "ir/kernel.hpp"

namespace anydev::ir {

inline constexpr std::uint32_t group_threads = 4 * warp_size;
inline constexpr std::uint32_t group_rows = 64;
inline constexpr std::uint32_t most_group_columns = 256;

/// A swizzled tile's lines, which are its rows or its columns, are cut into panels of this many 16-bit elements.
inline constexpr std::uint32_t panel_width = 64;
/// The pattern repeats after this many lines. It follows the address, so a tile starts on a multiple of their bytes.
inline constexpr std::uint32_t swizzled_lines = 8;
inline constexpr std::uint32_t swizzled_bytes = swizzled_lines * panel_width * 2;

/// Panel follows panel, and in each the eighths of a line change places, so that eight lines meet all banks.
template <class Number>
Number swizzled_index(const Number& line, const Number& along, std::uint32_t lines) {
  return along / panel_width * (lines * panel_width) + line * panel_width +
         ((along % panel_width) ^ (line % swizzled_lines * 8U));
}

struct GroupProduct {
  /// Which of the thread's sums, four for each eight columns, in the order of `matrix_product`.
  std::uint8_t result;
  std::uint8_t panels;
  /// Whether a tile's lines go along the depth.
  bool left_runs_deep;
  bool right_runs_deep;
  std::uint16_t depth;
  /// The right tile's memory.
  std::uint16_t right;

  static GroupProduct of(const Instruction& it) { return std::bit_cast<GroupProduct>(it.immediate); }
  std::uint64_t immediate() const { return std::bit_cast<std::uint64_t>(*this); }
  std::uint32_t columns() const { return panels * panel_width; }

  /// How far from a side's first element another one is, in a tile of `count` elements.
  std::uint32_t offset(bool runs_deep, std::uint32_t count, std::uint32_t outer, std::uint32_t deep) const {
    return runs_deep ? swizzled_index(outer, deep, count / depth) : swizzled_index(deep, outer, depth);
  }
};

/// Whether this instruction names a later result of the same work as the `group_product` before it.
inline bool continues_product(const Kernel& kernel, Id id) {
  const Instruction& earlier = kernel[id - 1];
  return kernel[id].op == Op::group_product && kernel[id].site == earlier.site &&
         kernel[id].operands[0] == earlier.operands[0] && kernel[id].operands[1] == earlier.operands[1] &&
         GroupProduct::of(kernel[id]).result > GroupProduct::of(earlier).result;
}

}  // namespace anydev::ir
