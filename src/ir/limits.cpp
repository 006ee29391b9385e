#include "ir/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/liveness.hpp"

namespace anydev::ir {

Size measure(const Kernel& ssa) {
  Size size{.live_values = peak_of_live_values(ssa)};
  for (const Instruction& it : ssa.code) {
    if (it.op == Op::phi) size.carried_values += it.operands.size();
    // A branch is a scope, a leave that skips it and one at its end: only the second is a choice.
    const bool is_structure = it.op == Op::phi || it.op == Op::scope || it.op == Op::end ||
                              (it.op == Op::leave && ssa[it.operands[0]].op == Op::constant);
    if (!is_pure(it.op) && !is_structure) ++size.steps;
  }
  return size;
}

std::optional<Error> excess(const Signature& kernel, const Size& size) {
  const auto refusal = [&](std::uint32_t most, const char* what, const char* remedy) {
    return Error(Reason::invalid_kernel, fmt::format("kernel {:?} has more than {} {}", kernel.name, most, what),
                 remedy);
  };
  if (size.steps > most_steps) {
    return refusal(most_steps, "accesses, branches, loops, barriers and warp operations",
                   "a native loop is unrolled; write for (auto i : k::range(n)) for one that runs on the device");
  }
  if (size.live_values > most_live_values)
    return refusal(most_live_values, "values in use at once", "keep them in a k::Local array");
  if (size.carried_values > most_carried_values) {
    return refusal(most_carried_values, "values that are carried out of branches and round loops",
                   "keep a large set of variables in a k::Local array");
  }
  return std::nullopt;
}

}  // namespace anydev::ir
