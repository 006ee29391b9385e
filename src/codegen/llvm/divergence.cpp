#include "codegen/llvm/divergence.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace anydev::codegen {

using ir::Id;
using ir::Op;

Divergence::Divergence(const ir::Kernel& kernel, const ir::Regions& regions, Grouping grouping)
    : kernel_(kernel),
      regions_(regions),
      grouping_(grouping),
      shapes_(kernel.size()),
      agreement_(kernel.size(), Shape::whole_block),
      block_level_(kernel.size()),
      bypassed_(kernel.size()),
      partial_(kernel.size(), grouping.ragged) {
  for (Id id = 0; id < kernel.size(); ++id) {
    if (kernel[id].op != Op::barrier || grouping.groups == 1) continue;
    for (Id region = regions.parent(id); region != ir::no_id; region = regions.parent(region))
      block_level_[region] = true;
  }
  // Loops start from the hope that all is as on their first turn, and each sweep gives up what does not hold.
  while (sweep()) ++sweeps_;
  mark_masked_code();
}

bool Divergence::is_divergent(Id scope) const {
  return agreement_[scope] < (block_level_[scope] ? Shape::whole_block : grouping_.width);
}

bool Divergence::sweep() {
  bool changed = sweeps_ == 0;
  for (Id id = 0; id < kernel_.size(); ++id) {
    if (kernel_[id].op == Op::leave) changed |= note_leave(id);
    if (kernel_[id].type == ir::Type::none) continue;
    Shape shape = shape_of(id);
    if (shape.span < std::max(grouping_.lanes, 2U)) shape = {};
    changed |= std::exchange(shapes_[id], shape) != shape;
  }
  return changed;
}

bool Divergence::note_leave(Id leave) {
  const Id target = kernel_[leave].link;
  std::uint32_t agreement = std::min(agreement_[target], shapes_[kernel_[leave].operands[0]].span);
  for (Id region = regions_.parent(leave); region != target; region = regions_.parent(region)) {
    // Threads waiting at the end of a scope in between do not take this leave. Nor do other groups, from inside a
    // region that each group runs on its own.
    agreement = std::min(agreement, agreement_[region]);
    if (block_level_[target] && !block_level_[region]) agreement = std::min(agreement, grouping_.width);
    bypassed_[region] = true;
  }
  return std::exchange(agreement_[target], agreement) != agreement;
}

Shape Divergence::shape_of(Id id) const {
  const ir::Instruction& it = kernel_[id];
  const auto uniform_like = [&](Id value) { return shapes_[value].stride == 0 ? Shape{shapes_[value].span} : Shape{}; };
  if (ir::is_arithmetic(it.op)) {
    std::array<Shape, 3> operands;
    std::ranges::transform(it.operands, operands.begin(), [&](Id operand) { return shapes_[operand]; });
    return arithmetic_shape(kernel_, it, std::span(operands).first(it.operands.size()));
  }
  switch (it.op) {
    case Op::constant:
      return {Shape::whole_block, 0,
              ir::is_integer(it.type) ? static_cast<unsigned>(std::countr_zero(it.immediate)) : 0};
    case Op::thread_rank: return {grouping_.width, 1, static_cast<unsigned>(std::countr_zero(grouping_.width))};
    case Op::load:
      return kernel_.memories[it.memory].space == ir::Space::local ? Shape{} : uniform_like(it.operands[0]);
    case Op::shuffle: return is_group_uniform(it.operands[1]) ? Shape{grouping_.width} : Shape{};
    case Op::ballot:
    case Op::warp_reduce: return {grouping_.width};
    case Op::phi: return shape_of_phi(id);
    default: return ir::is_leaf(it.op) ? Shape{Shape::whole_block} : Shape{};
  }
}

Shape Divergence::shape_of_phi(Id id) const {
  const ir::Instruction& phi = kernel_[id];
  const bool of_scope = kernel_[phi.link].op == Op::scope;
  if (of_scope && is_divergent(phi.link)) return {};
  // A sweep gets only one step along a chain of variables that feed each other, so a long one is given up on.
  constexpr std::uint64_t most_visits = 20'000'000;
  if (!of_scope && sweeps_ * kernel_.size() > most_visits) return {};

  Shape shape = sweeps_ == 0 ? shapes_[phi.operands[0]] : shapes_[id];
  for (const Id operand : phi.operands) {
    if (of_scope || sweeps_ > 0) shape = meet(shape, shapes_[operand]);
  }
  return shape.in_runs_of(agreement_[phi.link]);
}

void Divergence::mark_masked_code() {
  // For each divergent scope, the first instruction that can run after some of its threads have left.
  std::vector<Id> masked_from(kernel_.size(), ir::no_id);
  for (Id id = 0; id < kernel_.size(); ++id) {
    const Id target = kernel_[id].link;
    if (kernel_[id].op != Op::leave || !is_divergent(target)) continue;
    bool splits_group = !is_group_uniform(kernel_[id].operands[0]) || block_level_[target];
    Id from = id + 1;
    for (Id region = regions_.parent(id); region != target; region = regions_.parent(region)) {
      if (kernel_[region].op == Op::repeat) from = region + 1;
      splits_group |= is_divergent(region);
    }
    if (splits_group) masked_from[target] = std::min(masked_from[target], from);
  }
  for (Id scope = 0; scope < kernel_.size(); ++scope) {
    if (masked_from[scope] == ir::no_id) continue;
    std::fill(partial_.begin() + masked_from[scope], partial_.begin() + regions_.end(scope), true);
  }
}

}  // namespace anydev::codegen
