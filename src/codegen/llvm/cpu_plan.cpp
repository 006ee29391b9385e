#include "codegen/llvm/cpu_plan.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "codegen/cpu_rows.hpp"
#include "codegen/llvm/read_ahead.hpp"
#include "codegen/llvm/row_loop.hpp"
#include "ir/limits.hpp"
#include "ir/liveness.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

bool has(const ir::Kernel& kernel, auto test) {
  return std::ranges::any_of(kernel.code, [&](const ir::Instruction& it) { return test(it.op); });
}

/// Whether vectors would lose to scalar code, as they do where each thread loops through data of its own: lanes idle
/// once their loop ends, and a gather is slower than the loads that it replaces. Costs are in cycles for one thread.
bool is_faster_alone(const ir::Kernel& kernel, Grouping vectors) {
  if (has(kernel, [](Op op) { return op == Op::barrier || op == Op::print || ir::is_warp_operation(op); }))
    return false;
  if (kernel.block_size() == 1) return true;
  constexpr double turns = 16;
  constexpr double idleness = 2;
  constexpr double gather = 1.5;
  constexpr double scalar_access = 0.8;
  constexpr double scalar_operation = 0.4;
  constexpr double mispredicted_branch = 4;

  const ir::Regions regions(kernel);
  const Divergence divergence(kernel, regions, vectors);
  const std::vector<Spread> spreads = guess_spreads(kernel, divergence);
  Id row_loop_end = 0;
  std::vector<bool> from_data(kernel.size());
  double weight = 1;
  double together = 0;
  double alone = 0;
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    from_data[id] =
        divergence.varies(id) &&
        (ir::is_access(it.op) || std::ranges::any_of(it.operands, [&](Id operand) { return from_data[operand]; }));
    const Id region = regions.parent(id);
    const bool loop_diverges =
        region != ir::no_id && kernel[region].op == Op::repeat && divergence.is_divergent(regions.parent(region));
    if (it.op == Op::repeat && find_row_loop(kernel, regions, divergence, spreads, id).value_or(RowLoop{}).is_whole)
      row_loop_end = regions.end(id);
    const bool along_row = id < row_loop_end;
    const double masked_weight = weight * (loop_diverges && !along_row ? idleness : 1);
    if (ir::is_access(it.op)) {
      together += masked_weight * (from_data[it.operands[0]] && !along_row ? gather : 1.0 / vectors.lanes);
      alone += weight * scalar_access;
    } else if (ir::is_arithmetic(it.op)) {
      together += masked_weight * scalar_operation * 2 / vectors.lanes;
      alone += weight * scalar_operation;
    } else if (it.op == Op::leave && from_data[it.operands[0]] && kernel[region].op != Op::repeat) {
      alone += weight * mispredicted_branch;
    }
    if (it.op == Op::repeat) weight *= turns;
    if (it.op == Op::end && kernel[it.link].op == Op::repeat) weight /= turns;
  }
  return alone * 1.5 < together;
}

std::uint32_t most_accesses_between_barriers(const ir::Kernel& kernel) {
  std::uint32_t most = 0;
  std::uint32_t count = 0;
  for (const ir::Instruction& it : kernel.code) {
    if (it.op == Op::barrier) count = 0;
    if (ir::is_access(it.op)) most = std::max(most, ++count);
  }
  return most;
}

Grouping grouping_of(const ir::Kernel& kernel, std::uint32_t lanes, std::uint32_t width) {
  return {lanes, width, (kernel.block_size() + width - 1) / width, kernel.block_size() % width != 0};
}

/// Whether each thread goes quickly along a row of its own.
bool walks_rows(const ir::Kernel& kernel, Grouping grouping) {
  const ir::Regions regions(kernel);
  const Divergence divergence(kernel, regions, grouping);
  return std::ranges::any_of(plan_read_aheads(kernel, regions, divergence, guess_spreads(kernel, divergence)).windows,
                             [](const ReadAhead& window) { return window.step >= 4; });
}

Grouping vector_grouping(const ir::Kernel& kernel, Target target) {
  const std::uint32_t threads = kernel.block_size();
  const std::uint32_t lanes = choose_lanes(kernel, target);
  // Several vectors in flight hide the latency of a loop's chain of operations.
  std::uint32_t parts = has(kernel, [](Op op) { return op == Op::repeat; }) ? 4 : 2;
  // A long phase has enough in flight anyway, and its time to compile grows with the parts.
  const std::uint32_t accesses = most_accesses_between_barriers(kernel);
  parts = std::min(parts, accesses > 192 ? 1U : accesses > 96 ? 2U : 4U);
  // So does that of a huge kernel, and the stack that its values take.
  const ir::Size size = ir::measure(kernel);
  if (kernel.size() + size.carried_values > 16'384 || size.live_values > 1024) parts = 1;

  std::uint32_t width = std::clamp(std::bit_ceil(threads), lanes, lanes * parts);
  if (width > lanes && threads % width == width / 2) width /= 2;
  if (has(kernel, ir::is_warp_operation)) width = ir::warp_size;
  // A processor reads ahead in about this many streams. The rows of a narrower block mostly share theirs.
  constexpr std::uint32_t most_rows = 32;
  if (std::min(width, kernel.block[0]) > most_rows && walks_rows(kernel, grouping_of(kernel, lanes, width)))
    width = most_rows;
  return grouping_of(kernel, lanes, width);
}

bool is_running_sum(const ir::Kernel& kernel, const ir::Instruction& it) {
  return it.op == Op::add && ir::is_float(it.type) &&
         std::ranges::any_of(it.operands, [&](Id operand) { return kernel.is_carried(operand); });
}

}  // namespace

Grouping choose_grouping(const ir::Kernel& kernel, Target target) {
  const Grouping vectors = vector_grouping(kernel, target);
  return is_faster_alone(kernel, vectors) ? Grouping{.groups = kernel.block_size()} : vectors;
}

unsigned choose_copies(const ir::Kernel& kernel, Target target, const ir::Regions& regions, Grouping grouping,
                       Id repeat) {
  // A short scalar loop is held back by its taken branch, unless it waits longer for its sum.
  constexpr Id short_loop = 24;
  const auto body = std::span(kernel.code).subspan(repeat + 1, regions.end(repeat) - repeat - 1);
  const auto holds_back = [&](const ir::Instruction& it) { return target.slow_addition && is_running_sum(kernel, it); };
  const bool is_short = grouping.width == 1 && body.size() <= short_loop && regions.is_innermost_loop(repeat);
  return is_short && std::ranges::none_of(body, holds_back) ? 8 : 1;
}

bool is_faster_unfused(const ir::Kernel& kernel, Target target, Grouping grouping, Id value) {
  return grouping.width == 1 && !target.slow_addition && is_running_sum(kernel, kernel[value]);
}

std::uint64_t estimate_block_cost(const ir::Kernel& kernel, const Divergence& divergence, Grouping grouping) {
  if (has(kernel, [](Op op) { return op == Op::repeat; })) return 0;
  std::uint64_t cost = 1;
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op)) {
      const bool by_lane = it.op > Op::store || divergence.varies(it.operands[0]);
      cost += by_lane ? 2 * grouping.width : grouping.parts();
    } else if (it.type != ir::Type::none && (divergence.varies(id) || grouping.width == 1)) {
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
  const std::vector<Id> last_use = ir::last_uses(kernel, regions);
  for (Id phi = 0; phi < kernel.size(); ++phi) {
    const Id loop = kernel[phi].link;
    if (!kernel.is_carried(phi) || !divergence.is_block_level(loop)) continue;
    const Id next = kernel[phi].operands[1];
    const bool has_own_memory = kernel[next].op == Op::phi && divergence.is_block_level(kernel[next].link);
    if (divergence.varies(next) && !recomputed_[next] && !has_own_memory && next > phi && last_use[phi] <= next)
      home_[next] = phi;
  }
}

}  // namespace anydev::codegen
