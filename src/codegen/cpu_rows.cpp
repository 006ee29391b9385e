#include "codegen/cpu_rows.hpp"

#include <algorithm>
#include <bit>

#include "codegen/llvm/shape.hpp"
#include "ir/passes.hpp"

namespace anydev::codegen {
namespace {

constexpr std::uint32_t fewest_lanes = 4;

}  // namespace

std::uint32_t choose_row_length(const ir::Kernel& traced, Target target) {
  const std::uint32_t row = traced.block[0];
  const std::uint32_t unit = std::clamp(std::bit_ceil(row), fewest_lanes, target.vector_lanes());
  const std::uint32_t padded = (row + unit - 1) / unit * unit;
  const bool pays = row > fewest_lanes / 2 && traced.block_size() / row * padded <= Shape::whole_block;
  return pays && ir::can_pad_rows(traced) ? padded : row;
}

std::uint32_t choose_lanes(const ir::Kernel& ssa, Target target) {
  const std::uint32_t lanes = target.vector_lanes();
  const std::uint32_t row_factor = 1U << static_cast<unsigned>(std::countr_zero(ssa.block[0]));
  const bool by_rows = ssa.block[0] != ssa.block_size() && row_factor >= fewest_lanes && row_factor < lanes;
  const bool has_warps = std::ranges::any_of(ssa.code, ir::is_warp_operation, &ir::Instruction::op);
  if (by_rows && (row_factor == lanes / 2 || !has_warps)) return row_factor;
  return lanes > fewest_lanes && ssa.block_size() <= lanes / 2 ? lanes / 2 : lanes;
}

}  // namespace anydev::codegen
