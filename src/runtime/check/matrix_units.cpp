#include "runtime/check/matrix_units.hpp"

#include "ir/group_product.hpp"

namespace anydev::runtime::check {

std::uint64_t evaluate_matrix(const ir::Instruction& it, std::size_t lane,
                              const std::function<std::uint64_t(std::size_t, std::size_t)>& operand,
                              const std::function<std::uint64_t(std::uint64_t)>& element) {
  const std::size_t result = it.immediate % ir::matrix_variant;
  const bool variant = it.immediate >= ir::matrix_variant;
  // A word is of a square of 8 x 8, in which a lane holds two neighbours of one row.
  const std::size_t row = lane / 4;
  const std::size_t pair = lane % 4 * 2;
  if (it.op == ir::Op::matrix_load) {
    const auto at = [&](std::size_t down, std::size_t across) {
      if (variant) std::swap(down, across);
      return element(operand(result * 8 + down, 0) + across);
    };
    return at(row, pair) | at(row, pair + 1) << 16U;
  }

  const auto number = [&](std::size_t word, std::size_t down, std::size_t across) {
    const std::uint64_t bits = operand(down * 4 + across / 2, word) >> (across % 2 * 16) & 0xFFFFU;
    return ir::real_value(variant ? ir::Type::bf16 : ir::Type::f16, bits);
  };
  double sum = ir::real_value(ir::Type::f32, operand(lane, 6 + result));
  for (std::size_t depth = 0; depth < 16; ++depth)
    sum += number(result / 2 + depth / 8 * 2, row, depth % 8) * number(4 + depth / 8, pair + result % 2, depth % 8);
  return ir::real_bits(ir::Type::f32, sum);
}

std::uint64_t evaluate_group_product(const ir::Kernel& kernel, const ir::Instruction& it, std::uint32_t rank,
                                     const std::function<std::uint64_t(std::size_t, std::size_t)>& operand,
                                     const std::function<std::uint64_t(std::uint64_t)>& left,
                                     const std::function<std::uint64_t(std::uint64_t)>& right) {
  const auto product = ir::GroupProduct::of(it);
  const ir::Memory& a = kernel.memories[it.memory];
  const ir::Memory& b = kernel.memories[product.right];
  const std::uint32_t lane = rank % ir::warp_size;
  const std::uint32_t row = rank % ir::group_threads / ir::warp_size * 16 + lane / 4 + product.result / 2 % 2 * 8;
  const std::uint32_t column = product.result / 4 * 8 + lane % 4 * 2 + product.result % 2;
  double sum = ir::real_value(ir::Type::f32, operand(rank, 2));
  for (std::uint32_t deep = 0; deep < product.depth; ++deep) {
    sum += ir::real_value(a.type, left(operand(rank, 0) + product.offset(product.left_runs_deep, a.count, row, deep))) *
           ir::real_value(b.type,
                          right(operand(rank, 1) + product.offset(product.right_runs_deep, b.count, column, deep)));
  }
  return ir::real_bits(ir::Type::f32, sum);
}

}  // namespace anydev::runtime::check
