#include "codegen/llvm/cpu_plan.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

bool has(const ir::Kernel& kernel, auto test) {
  return std::ranges::any_of(kernel.code, [&](const ir::Instruction& it) { return test(it.op); });
}

/// For each value, the last instruction that needs it. A phi needs each operand at the jump that brings it.
std::vector<Id> last_uses(const ir::Kernel& kernel, const ir::Regions& regions) {
  std::vector<Id> last(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    const auto use_phi_operands = [&](Id owner, std::uint64_t way) {
      for (const Id phi : regions.phis(owner)) last[kernel[phi].operands[way]] = id;
    };
    if (it.op == Op::leave) use_phi_operands(it.link, it.immediate);
    if (it.op == Op::repeat) use_phi_operands(id, 0);
    if (it.op == Op::end && kernel[it.link].op == Op::repeat) use_phi_operands(it.link, 1);
    if (it.op == Op::phi) continue;
    for (const Id operand : it.operands) last[operand] = id;
  }
  return last;
}

}  // namespace

Grouping choose_grouping(const ir::Kernel& kernel, Target target) {
  const std::uint32_t threads = kernel.block_size();
  std::uint32_t lanes = target.machine == Machine::x86_64_v4 ? 16 : target.machine == Machine::x86_64_v3 ? 8 : 4;
  // Vectors that stay within a row of the block load it contiguously, which is worth half the width.
  const std::uint32_t row_factor = 1U << static_cast<unsigned>(std::countr_zero(kernel.block[0]));
  if (lanes > 4 && (threads <= lanes / 2 || (kernel.block[0] != threads && row_factor == lanes / 2))) lanes /= 2;

  // Several vectors in flight hide the latency of a loop's chain of operations.
  std::uint32_t parts = has(kernel, [](Op op) { return op == Op::repeat; }) ? 4 : 2;
  std::uint32_t width = std::clamp(std::bit_ceil(threads), lanes, lanes * parts);
  if (has(kernel, ir::is_warp_operation)) width = ir::warp_size;
  return {lanes, width, (threads + width - 1) / width, threads % width != 0};
}

std::uint64_t estimate_block_cost(const ir::Kernel& kernel, const Divergence& divergence, Grouping grouping) {
  if (has(kernel, [](Op op) { return op == Op::repeat; })) return 0;
  std::uint64_t cost = 1;
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op)) {
      const bool by_lane = it.op > Op::store || divergence.varies(it.operands[0]);
      cost += by_lane ? 2 * grouping.width : grouping.parts();
    } else if (it.type != ir::Type::none && divergence.varies(id)) {
      cost += grouping.parts();
    }
  }
  return cost * grouping.groups;
}

Carriage::Carriage(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence)
    : recomputed_(kernel.size()), home_(kernel.size()) {
  constexpr std::uint32_t most_to_recompute = 24;
  constexpr std::uint32_t vector_cost = 6;
  std::vector<std::uint32_t> cost(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_pure(it.op)) {
      cost[id] = ir::is_leaf(it.op)                                               ? 0
                 : divergence.varies(id) || it.op == Op::div || it.op == Op::sqrt ? vector_cost
                                                                                  : 1;
      for (const Id operand : it.operands) cost[id] += cost[operand];
      recomputed_[id] = cost[id] <= most_to_recompute;
    }
    // What is kept costs one load; but a kept vector is as good as anything made from it.
    if (!recomputed_[id]) cost[id] = divergence.varies(id) ? most_to_recompute : 1;
  }

  std::iota(home_.begin(), home_.end(), Id{0});
  const std::vector<Id> last_use = last_uses(kernel, regions);
  for (Id phi = 0; phi < kernel.size(); ++phi) {
    const Id loop = kernel[phi].link;
    if (kernel[phi].op != Op::phi || kernel[loop].op != Op::repeat || !divergence.is_block_level(loop)) continue;
    const Id next = kernel[phi].operands[1];
    const bool has_own_memory = kernel[next].op == Op::phi && divergence.is_block_level(kernel[next].link);
    if (divergence.varies(next) && !recomputed_[next] && !has_own_memory && next > phi && last_use[phi] <= next)
      home_[next] = phi;
  }
}

}  // namespace anydev::codegen
