#include "codegen/source/lockstep.hpp"

#include <algorithm>

namespace anydev::codegen::source {

using ir::Id;
using ir::Op;

Lockstep::Lockstep(const ir::Kernel& kernel, const ir::Regions& regions)
    : kernel_(kernel), regions_(regions), meetings_before_{0}, varies_(kernel.size()) {
  for (const ir::Instruction& it : kernel.code)
    meetings_before_.push_back(meetings_before_.back() +
                               (it.op == Op::barrier || ir::is_warp_operation(it.op) ? 1 : 0));

  // An idle thread still computes pure values and carries them round loops, but it loads nothing and leaves no scope.
  for (bool changed = true; changed;) {
    changed = false;
    for (Id id = 0; id < kernel.size(); ++id) {
      const ir::Instruction& it = kernel[id];
      const bool follows_operands =
          it.op == Op::phi ? kernel[it.link].op == Op::repeat : ir::is_pure(it.op) && it.op != Op::thread_rank;
      if (varies_[id] || (follows_operands && std::ranges::none_of(it.operands, [&](Id in) { return varies_[in]; })))
        continue;
      varies_[id] = changed = true;
    }
  }
}

bool Lockstep::ends_together(Id repeat) const {
  for (Id id = repeat + 1; id < regions_.end(repeat); ++id) {
    const ir::Instruction& it = kernel_[id];
    if (it.op == Op::leave && it.link < repeat && (regions_.parent(id) != repeat || varies_[it.operands[0]]))
      return false;
  }
  return true;
}

}  // namespace anydev::codegen::source
