#include "codegen/llvm/shape.hpp"

#include <algorithm>
#include <bit>

namespace anydev::codegen {
namespace {

using ir::Op;

constexpr unsigned all_bits = 64;

unsigned trailing_zeros(std::uint64_t bits) { return static_cast<unsigned>(std::countr_zero(bits)); }

std::uint32_t two_to_the(unsigned bits) { return 1U << std::min(bits, trailing_zeros(Shape::whole_block)); }

/// `counter` in the longest runs, of at most `most`, in which it counts 0, 1, 2, ... in its low bits and nothing else
/// changes. Such a run cannot wrap, or straddle a multiple of its length.
Shape aligned_runs(const Shape& counter, std::uint32_t most) {
  if (counter.stride != 1) return {};
  return counter.in_runs_of(std::min({counter.span, two_to_the(counter.zeros), most}));
}

/// An operation between a value that moves in its runs, and a constant.
Shape against_constant(Op op, const Shape& a, std::uint64_t constant, ir::Type type) {
  const unsigned zeros = trailing_zeros(constant);
  switch (op) {
    case Op::mul: return {a.span, a.stride * constant, a.zeros + zeros};
    case Op::shr: return {aligned_runs(a, two_to_the(static_cast<unsigned>(constant % ir::bit_width(type)))).span};
    // Signed division rounds towards zero, so below zero its steps fall elsewhere.
    case Op::div:
      return ir::is_signed(type) || constant == 0 ? Shape{} : Shape{aligned_runs(a, two_to_the(zeros)).span};
    case Op::rem: {
      if (ir::is_signed(type) || constant == 0) return {};
      const Shape runs = aligned_runs(a, two_to_the(zeros));
      return {runs.span, runs.stride, trailing_zeros(runs.span)};
    }
    case Op::bit_and: {
      if (zeros > 0) return {aligned_runs(a, two_to_the(zeros)).span, 0, zeros};
      Shape runs = aligned_runs(a, two_to_the(trailing_zeros(~constant)));
      if (static_cast<unsigned>(std::bit_width(constant)) <= runs.zeros) runs.zeros = all_bits;
      return runs;
    }
    default: return {};
  }
}

/// `a` and `b` have the same span, and one of them has a stride.
Shape moving_shape(const ir::Kernel& kernel, const ir::Instruction& it, const Shape& a, const Shape& b) {
  const auto counter_beside = [](const Shape& counter, const Shape& still) {
    Shape runs = still.stride == 0 ? aligned_runs(counter, two_to_the(still.zeros)) : Shape{};
    runs.zeros = std::min(runs.zeros, still.zeros);
    return runs;
  };
  switch (it.op) {
    case Op::add: return {a.span, a.stride + b.stride, std::min(a.zeros, b.zeros)};
    case Op::sub: return {a.span, a.stride - b.stride, std::min(a.zeros, b.zeros)};
    case Op::neg: return {a.span, 0 - a.stride, a.zeros};
    case Op::cast:
    case Op::bit_cast:
      if (!ir::is_integer(it.type)) return {};
      return ir::bit_width(it.type) <= ir::bit_width(kernel[it.operands[0]].type) ? a : aligned_runs(a, a.span);
    case Op::bit_or:
    case Op::bit_xor: return a.stride != 0 ? counter_beside(a, b) : counter_beside(b, a);
    case Op::lt: return {counter_beside(a, b).span};
    case Op::le: return {counter_beside(b, a).span};
    default: break;
  }
  const bool by_constant = it.operands.size() == 2 && kernel[it.operands[1]].op == Op::constant;
  return by_constant ? against_constant(it.op, a, kernel[it.operands[1]].immediate, it.type) : Shape{};
}

unsigned still_zeros(const ir::Kernel& kernel, const ir::Instruction& it, const Shape& a, const Shape& b) {
  if (!ir::is_integer(it.type) || !ir::is_integer(kernel[it.operands[0]].type)) return 0;
  switch (it.op) {
    case Op::neg:
    case Op::cast:
    case Op::bit_cast:
    case Op::shl: return a.zeros;
    case Op::add:
    case Op::sub:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::min:
    case Op::max: return std::min(a.zeros, b.zeros);
    case Op::bit_and: return std::max(a.zeros, b.zeros);
    case Op::mul: return a.zeros + b.zeros;
    default: return 0;
  }
}

}  // namespace

Shape Shape::in_runs_of(std::uint32_t shorter) const {
  if (shorter >= span) return *this;
  return {shorter, stride, std::min(zeros, trailing_zeros(stride * shorter))};
}

Shape meet(const Shape& a, const Shape& b) {
  if (a.stride != b.stride) return {};
  const std::uint32_t span = std::min(a.span, b.span);
  return {span, a.stride, std::min(a.in_runs_of(span).zeros, b.in_runs_of(span).zeros)};
}

Shape arithmetic_shape(const ir::Kernel& kernel, const ir::Instruction& it, std::span<const Shape> operands) {
  std::uint32_t span = Shape::whole_block;
  bool moves = false;
  for (const Shape& operand : operands) {
    span = std::min(span, operand.span);
    moves |= operand.stride != 0;
  }
  if (it.op == Op::select) return meet(operands[1], operands[2]).in_runs_of(span);

  const Shape a = operands.front().in_runs_of(span);
  const Shape b = operands.back().in_runs_of(span);
  Shape result = moves ? moving_shape(kernel, it, a, b) : Shape{span, 0, still_zeros(kernel, it, a, b)};
  result.stride &= ir::all_ones(it.type);
  result.zeros = std::min(result.zeros, all_bits);
  return result;
}

}  // namespace anydev::codegen
