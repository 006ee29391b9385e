#pragma once

// Matrix products by whole warps: on the matrix units where `Properties` has them for the type, else as plain code.

#include <cstdint>
#include <functional>
#include <vector>

#include <anydev/lang/tile.hpp>
#include <anydev/lang/variable.hpp>

namespace anydev::lang {

/// Sums in f32 that the 32 threads of a warp hold between them, and that start as zeros. All 32 must make each call.
class WarpMatrix {
 public:
  /// Each is a multiple of 16. A thread holds a 32nd of the sums in registers, so 64 x 64 is about the most.
  WarpMatrix(std::uint32_t rows, std::uint32_t columns, ir::Location where = ir::Location::here());

  /// Adds one piece of the product `a b`, when that is cut into pieces of this matrix's size: number `down` from the
  /// top and `across` from the left, which are the same in the whole warp. The tiles are both f32, f16 or bf16, and `a`
  /// has a multiple of 16 columns. The order of the additions depends on the device.
  void add_product(const detail::AnyTile& a, const detail::AnyTile& b, const U32& down = 0, const U32& across = 0,
                   ir::Location where = ir::Location::here());

  /// The same for a piece that the whole block makes: its warps' matrices stacked, with warp 0's at the top. All its
  /// threads make the call, with the same `down` and `across`. With `Properties::matrix_groups` this takes the faster
  /// units, if the warps are a multiple of 4, each has 16 rows of 64, 128, 192 or 256 columns, and the tiles are f16 or
  /// bf16 with sides that are multiples of 64.
  void add_block_product(const detail::AnyTile& a, const detail::AnyTile& b, const U32& down = 0, const U32& across = 0,
                         ir::Location where = ir::Location::here());

  /// Calls `visit(row, column, sum)` for each sum that this thread holds.
  void for_each(const std::function<void(const U32&, const U32&, const F32&)>& visit) const;

 private:
  /// Refuses tiles that do not fit pieces of that many rows. Calls `add` where the piece is inside them, else faults.
  void if_inside(const detail::AnyTile& a, const detail::AnyTile& b, std::uint32_t piece_rows, const U32& down,
                 const U32& across, ir::Location where, const std::function<void()>& add);
  void add_as_a_warp(const detail::AnyTile& a, const detail::AnyTile& b, const U32& top, const U32& left);
  void add_as_a_group(const detail::AnyTile& a, const detail::AnyTile& b, const U32& top, const U32& left);
  void add_on_matrix_units(const detail::AnyTile& a, const detail::AnyTile& b, const U32& top, const U32& left);
  void add_in_plain_code(const detail::AnyTile& a, const detail::AnyTile& b, const U32& top, const U32& left);
  Var<float>& sum(std::uint32_t own_row, std::uint32_t own_column) {
    return sums_[own_row * (columns_ / 4) + own_column];
  }

  std::uint32_t rows_;
  std::uint32_t columns_;
  std::vector<Var<float>> sums_;
};

}  // namespace anydev::lang
