#include <utility>

#include "ir/passes.hpp"

namespace anydev::ir {
namespace {

bool is_root(const Instruction& instruction, bool keep_loads) {
  const Op op = instruction.op;
  if (op == Op::load) return keep_loads && !instruction.in_range;
  return !is_pure(op) && !is_warp_operation(op) && op != Op::phi && op != Op::variable && op != Op::get &&
         op != Op::set;
}

std::vector<bool> find_live(const Kernel& kernel, bool keep_loads) {
  std::vector<bool> live(kernel.size());
  std::vector<std::vector<Id>> assignments(kernel.size());
  std::vector<Id> work;
  for (Id id = 0; id < kernel.size(); ++id) {
    if (kernel[id].op == Op::set) assignments[kernel[id].operands[0]].push_back(id);
    if (is_root(kernel[id], keep_loads)) work.push_back(id);
  }
  while (!work.empty()) {
    const Id id = work.back();
    work.pop_back();
    if (live[id]) continue;
    live[id] = true;
    work.insert(work.end(), kernel[id].operands.begin(), kernel[id].operands.end());
    work.insert(work.end(), assignments[id].begin(), assignments[id].end());
  }
  return live;
}

}  // namespace

void remove_dead_code(Kernel& kernel, bool keep_loads) {
  const std::vector<bool> live = find_live(kernel, keep_loads);
  std::vector<Id> moved_to(kernel.size(), no_id);
  std::vector<Instruction> kept;
  for (Id id = 0; id < kernel.size(); ++id) {
    if (!live[id]) continue;
    moved_to[id] = static_cast<Id>(kept.size());
    kept.push_back(std::move(kernel.code[id]));
  }
  for (Instruction& instruction : kept) {
    for (Id& operand : instruction.operands) operand = moved_to[operand];
    if (instruction.link != no_id) instruction.link = moved_to[instruction.link];
  }
  kernel.code = std::move(kept);
}

}  // namespace anydev::ir
