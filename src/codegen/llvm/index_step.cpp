#include "codegen/llvm/index_step.hpp"

#include <algorithm>
#include <array>

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

std::optional<std::uint64_t> step_within(const ir::Kernel& kernel, Id id, Id loop, Id& budget) {
  const ir::Instruction& it = kernel[id];
  if (id < loop || ir::is_leaf(it.op)) return 0;
  if (it.op == Op::phi) {
    if (it.link != loop) return {};
    const auto [earlier, gain] = split_index(kernel, it.operands[1]);
    return earlier == id ? std::optional<std::uint64_t>(gain) : std::nullopt;
  }
  if (!ir::is_arithmetic(it.op) || budget == 0) return {};
  --budget;
  std::array<std::uint64_t, 3> steps{};
  for (std::size_t i = 0; i < it.operands.size(); ++i) {
    const auto step = step_within(kernel, it.operands[i], loop, budget);
    if (!step) return {};
    steps.at(i) = *step;
  }
  if (std::ranges::count(steps, 0) == std::ssize(steps)) return 0;
  const ir::Instruction& first = kernel[it.operands[0]];
  const ir::Instruction& last = kernel[it.operands.back()];
  switch (it.op) {
    case Op::add: return steps[0] + steps[1];
    case Op::sub: return steps[0] - steps[1];
    case Op::mul: return last.op == Op::constant ? std::optional(steps[0] * last.immediate) : std::nullopt;
    case Op::cast: {
      const bool exact = ir::bit_width(it.type) <= ir::bit_width(first.type) ||
                         (first.op == Op::phi && first.in_range && steps[0] <= INT32_MAX);
      return ir::is_integer(it.type) && exact ? std::optional(steps[0]) : std::nullopt;
    }
    default: return {};
  }
}

}  // namespace

std::pair<Id, std::int64_t> split_index(const ir::Kernel& kernel, Id index) {
  const ir::Instruction& it = kernel[index];
  if (it.op != Op::add || !ir::is_integer(it.type) || kernel[it.operands[1]].op != Op::constant) return {index, 0};
  const std::int64_t constant = ir::as_signed(it.type, kernel[it.operands[1]].immediate);
  if (constant > INT32_MAX || constant < INT32_MIN) return {index, 0};
  return {it.operands[0], constant};
}

std::optional<std::uint64_t> step_of(const ir::Kernel& kernel, Id index, Id loop) {
  Id instructions_to_search = 512;
  return step_within(kernel, index, loop, instructions_to_search).transform([&](std::uint64_t step) {
    return step & ir::all_ones(kernel[index].type);
  });
}

}  // namespace anydev::codegen
