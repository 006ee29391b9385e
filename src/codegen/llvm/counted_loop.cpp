#include "codegen/llvm/counted_loop.hpp"

namespace anydev::codegen {

using ir::Id;
using ir::Op;

namespace {

/// Whether it ends in its test, and is worth writing more than once.
bool can_be_copied(const ir::Kernel& kernel, Id repeat, Id end) {
  constexpr Id longest = 64;
  // Threads that took different copies of the loop would not meet.
  const auto forbids = [](Op op) { return op == Op::repeat || op == Op::barrier || ir::is_warp_operation(op); };
  return end - repeat <= longest && kernel[end - 1].op == Op::leave &&
         std::ranges::none_of(&kernel[repeat + 1], &kernel[end], forbids, &ir::Instruction::op);
}

}  // namespace

std::optional<CountedAccesses> find_counted_accesses(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat) {
  const Id end = regions.end(repeat);
  if (!kernel.options.checked || !can_be_copied(kernel, repeat, end)) return std::nullopt;

  // A turn ends with: leave if (bound <= counter + 1).
  const ir::Instruction& test = kernel[kernel[end - 1].operands[0]];
  if (test.op != Op::le || test.operands[0] > repeat) return std::nullopt;
  const ir::Instruction& next = kernel[test.operands[1]];
  if (next.op != Op::add || !ir::is_integer(next.type)) return std::nullopt;
  const ir::Instruction& counter = kernel[next.operands[0]];
  const ir::Instruction& step = kernel[next.operands[1]];
  if (counter.op != Op::phi || counter.link != repeat || counter.operands[1] != test.operands[1] ||
      step.op != Op::constant || step.immediate != 1)
    return std::nullopt;

  CountedAccesses found{next.operands[0], counter.operands[0], test.operands[0], {}};
  for (Id id = repeat + 1; id < end; ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op) && !it.in_range && it.operands[0] == next.operands[0]) found.accesses.push_back(id);
  }
  return found.accesses.empty() ? std::nullopt : std::optional(found);
}

std::optional<StridedLoop> find_strided_loop(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat) {
  const Id end = regions.end(repeat);
  const auto loads = [&](const ir::Instruction& it) {
    return it.op == Op::load && kernel.memories[it.memory].space == ir::Space::buffer;
  };
  if (!can_be_copied(kernel, repeat, end) || std::none_of(&kernel[repeat], &kernel[end], loads)) return std::nullopt;

  // A turn ends with: leave if (unsigned(bound - counter) <= step).
  const ir::Instruction& test = kernel[kernel[end - 1].operands[0]];
  if (test.op != Op::le) return std::nullopt;
  const ir::Instruction& step = kernel[test.operands[1]];
  const ir::Instruction* distance = &kernel[test.operands[0]];
  if (distance->op == Op::cast) distance = &kernel[distance->operands[0]];
  if (step.op != Op::constant || step.immediate > UINT32_MAX / 8 || distance->op != Op::sub ||
      distance->operands[0] > repeat || !ir::is_integer(step.type) || ir::is_signed(step.type) ||
      !ir::is_integer(distance->type) || ir::bit_width(distance->type) != ir::bit_width(step.type))
    return std::nullopt;
  const ir::Instruction& counter = kernel[distance->operands[1]];
  if (counter.op != Op::phi || counter.link != repeat) return std::nullopt;
  const ir::Instruction& next = kernel[counter.operands[1]];
  if (next.op != Op::add || next.operands[0] != distance->operands[1] || kernel[next.operands[1]].op != Op::constant ||
      kernel[next.operands[1]].immediate != step.immediate)
    return std::nullopt;

  StridedLoop found{distance->operands[1], distance->operands[0], step.immediate, {}};
  for (Id id = repeat + 1; id < end && ir::bit_width(counter.type) == 32; ++id) {
    if (!ir::is_access(kernel[id].op)) continue;
    if (kernel[id].operands[0] == found.counter) found.accesses.push_back({id, ir::no_id});
    const ir::Instruction& index = kernel[kernel[id].operands[0]];
    if (index.op != Op::add) continue;
    const auto [earlier, later] = std::minmax(index.operands[0], index.operands[1]);
    if (earlier < repeat && later == found.counter) found.accesses.push_back({id, earlier});
  }
  return found;
}

}  // namespace anydev::codegen
