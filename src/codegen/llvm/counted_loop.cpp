#include "codegen/llvm/counted_loop.hpp"

namespace anydev::codegen {

using ir::Id;
using ir::Op;

namespace {

/// Whether it ends in its test, and is worth writing more than once.
bool can_be_copied(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat, Id longest) {
  const Id end = regions.end(repeat);
  // Threads that took different copies of the loop would not meet.
  const auto forbids = [](Op op) { return op == Op::barrier || ir::is_warp_operation(op); };
  return end - repeat <= longest && kernel[end - 1].op == Op::leave && regions.is_innermost_loop(repeat) &&
         std::ranges::none_of(&kernel[repeat + 1], &kernel[end], forbids, &ir::Instruction::op);
}

}  // namespace

std::optional<Counting> find_counting(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat, Id longest) {
  const Id end = regions.end(repeat);
  if (!can_be_copied(kernel, regions, repeat, longest)) return std::nullopt;
  const ir::Instruction& test = kernel[kernel[end - 1].operands[0]];
  if (test.op != Op::le) return std::nullopt;
  const auto is_constant = [&](Id id, std::uint64_t bits) {
    return kernel[id].op == Op::constant && kernel[id].immediate == bits;
  };

  for (const Id counter : regions.phis(repeat)) {
    const Id next = kernel[counter].operands[1];
    if (kernel[next].op != Op::add || !ir::is_integer(kernel[next].type) || kernel[next].operands[0] != counter)
      continue;
    const ir::Instruction& step = kernel[kernel[next].operands[1]];
    if (step.op != Op::constant) continue;

    Id bound = ir::no_id;
    if (step.immediate == 1) {
      // A turn ends with: leave if (bound <= counter + 1).
      if (test.operands[1] == next) bound = test.operands[0];
    } else {
      // Or with: leave if (unsigned(bound - counter) <= step).
      const ir::Instruction& left = kernel[test.operands[0]];
      const ir::Instruction& distance = left.op == Op::cast ? kernel[left.operands[0]] : left;
      if (left.type == (ir::bit_width(step.type) == 32 ? ir::Type::u32 : ir::Type::u64) &&
          is_constant(test.operands[1], step.immediate) && distance.op == Op::sub && distance.operands[1] == counter)
        bound = distance.operands[0];
    }
    if (bound < repeat) return Counting{counter, kernel[counter].operands[0], bound, step.immediate};
  }
  return std::nullopt;
}

bool stays_in_turn(const ir::Instruction& it, Id repeat) {
  return ir::is_pure(it.op) || it.op == Op::phi || it.op == Op::scope || it.op == Op::end ||
         (it.op == Op::leave && it.link > repeat);
}

std::optional<CountedAccesses> find_counted_accesses(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat) {
  const std::optional<Counting> counting =
      kernel.options.checked ? find_counting(kernel, regions, repeat) : std::nullopt;
  if (!counting || counting->step != 1) return std::nullopt;
  CountedAccesses found{*counting, {}};
  for (Id id = repeat + 1; id < regions.end(repeat); ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op) && !it.in_range && it.operands[0] == found.counter) found.accesses.push_back(id);
  }
  return found.accesses.empty() ? std::nullopt : std::optional(found);
}

std::optional<StridedLoop> find_strided_loop(const ir::Kernel& kernel, const ir::Regions& regions, Id repeat) {
  const Id end = regions.end(repeat);
  const auto loads = [&](const ir::Instruction& it) { return it.op == Op::load && kernel.is_buffer(it.memory); };
  const std::optional<Counting> counting = find_counting(kernel, regions, repeat);
  if (!counting || counting->step == 1 || counting->step > UINT32_MAX / 8 ||
      std::none_of(&kernel[repeat], &kernel[end], loads))
    return std::nullopt;

  StridedLoop found{*counting, {}};
  for (Id id = repeat + 1; id < end && ir::bit_width(kernel[found.counter].type) == 32; ++id) {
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
