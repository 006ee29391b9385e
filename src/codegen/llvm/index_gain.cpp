#include "codegen/llvm/index_gain.hpp"

#include <algorithm>

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

/// So that no product of two overflows.
constexpr std::int64_t largest_gain = 1 << 30;

std::optional<Gain> bounded(Gain gain) {
  return gain.times >= -largest_gain && gain.times <= largest_gain ? std::optional(gain) : std::nullopt;
}

std::optional<Gain> multiplied(const ir::Kernel& kernel, const Divergence& divergence, Gain gain, Id by) {
  if (kernel[by].op == Op::constant) {
    const std::optional<Gain> number = bounded({ir::as_signed(kernel[by].type, kernel[by].immediate)});
    return number ? bounded({gain.times * number->times, gain.factor}) : std::nullopt;
  }
  if (gain.factor != ir::no_id || !divergence.is_block_uniform(by)) return {};
  return Gain{gain.times, by};
}

/// From the gains of its operands.
std::optional<Gain> derive(const ir::Kernel& kernel, const Divergence& divergence, const ir::Instruction& it,
                           const auto& gain_of) {
  const auto stays = [&](Id operand) { return gain_of(operand).value_or(Gain{1}).times == 0; };
  if (std::ranges::all_of(it.operands, stays)) return Gain{};
  if (!ir::is_arithmetic(it.op) || !ir::is_integer(it.type)) return {};

  Id left = it.operands[it.op == Op::select ? 1 : 0];
  Id right = it.operands.back();
  if (stays(left) && it.op != Op::sub && it.op != Op::shl) std::swap(left, right);
  const std::optional<Gain> own = gain_of(left);
  const std::optional<Gain> other = gain_of(right);
  if (!own || !other) return {};
  switch (it.op) {
    case Op::add:
    case Op::sub:
      if (own->times != 0 && other->times != 0 && own->factor != other->factor) return {};
      return bounded({own->times + (it.op == Op::add ? other->times : -other->times),
                      own->times != 0 ? own->factor : other->factor});
    case Op::mul: return stays(right) ? multiplied(kernel, divergence, *own, right) : std::nullopt;
    case Op::shl:
      if (kernel[right].op != Op::constant || kernel[right].immediate >= 32) return {};
      return bounded({own->times << kernel[right].immediate, own->factor});
    case Op::cast:
    case Op::min:
    case Op::max:
    case Op::select: return own;
    default: return {};
  }
}

}  // namespace

Gains guess_block_gains(const ir::Kernel& kernel, const Divergence& divergence) {
  Gains gains(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    gains[id] = it.op == Op::block_index && it.immediate == 0 ? Gain{1}
                : kernel.is_carried(id) ? gains[it.operands[0]]
                                        : derive(kernel, divergence, it, [&](Id operand) { return gains[operand]; });
  }
  return gains;
}

Gains guess_turn_gains(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence) {
  Gains gains(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    const Id loop = regions.loop_around(id);
    if (loop == ir::no_id) continue;
    if (!kernel.is_carried(id)) {
      gains[id] = derive(kernel, divergence, it, [&](Id operand) { return operand < loop ? Gain{} : gains[operand]; });
    } else if (const ir::Instruction& next = kernel[it.operands[1]]; next.op == Op::add && ir::is_integer(it.type)) {
      const Id step = next.operands[next.operands[0] == id ? 1 : 0];
      if (std::ranges::contains(next.operands, id) && (step < loop || kernel[step].op == Op::constant))
        gains[id] = multiplied(kernel, divergence, {1}, step);
    }
  }
  return gains;
}

}  // namespace anydev::codegen
