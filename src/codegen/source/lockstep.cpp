#include "codegen/source/lockstep.hpp"

namespace anydev::codegen::source {

using ir::Id;
using ir::Op;

Lockstep::Lockstep(const ir::Kernel& kernel, const ir::Regions& regions)
    : kernel_(kernel), regions_(regions), meetings_before_{0}, varies_(kernel.size()), left_apart_(kernel.size()) {
  for (const ir::Instruction& it : kernel.code)
    meetings_before_.push_back(meetings_before_.back() +
                               (it.op == Op::barrier || ir::is_warp_operation(it.op) ? 1 : 0));

  find_varying_values();
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    if (it.op != Op::leave) continue;
    for (Id region = regions.parent(id); region != it.link; region = regions.parent(region)) {
      if (region != regions.parent(id) || varies_[it.operands[0]]) left_apart_[region] = true;
    }
  }
}

// An idle thread still computes pure values and carries them round loops, but it loads nothing and leaves no scope.
void Lockstep::find_varying_values() {
  std::vector<std::vector<Id>> users(kernel_.size());
  std::vector<Id> varying;
  for (Id id = 0; id < kernel_.size(); ++id) {
    const ir::Instruction& it = kernel_[id];
    for (const Id operand : it.operands) users[operand].push_back(id);
    const bool follows_operands =
        it.op == Op::phi ? kernel_[it.link].op == Op::repeat : ir::is_pure(it.op) && it.op != Op::thread_rank;
    if (!follows_operands) varying.push_back(id);
  }
  while (!varying.empty()) {
    const Id id = varying.back();
    varying.pop_back();
    if (varies_[id]) continue;
    varies_[id] = true;
    varying.insert(varying.end(), users[id].begin(), users[id].end());
  }
}

}  // namespace anydev::codegen::source
