#include "ir/liveness.hpp"

#include <algorithm>

namespace anydev::ir {

std::vector<Id> last_uses(const Kernel& kernel, const Regions& regions) {
  std::vector<Id> last(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id) {
    const Instruction& it = kernel[id];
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

std::uint32_t peak_of_live_values(const Kernel& kernel) {
  const Regions regions(kernel);
  const std::vector<Id> last_use = last_uses(kernel, regions);
  std::vector<std::uint32_t> ending_at(kernel.size());
  std::uint32_t live = 0;
  std::uint32_t peak = 0;
  for (Id id = 0; id < kernel.size(); ++id) {
    live -= ending_at[id];
    if (is_leaf(kernel[id].op) || last_use[id] <= id) continue;
    Id end = last_use[id];
    // What a loop takes from outside is needed in all its turns.
    for (Id region = regions.parent(end); region != no_id && region > id; region = regions.parent(region)) {
      if (kernel[region].op == Op::repeat) end = regions.end(region);
    }
    ++ending_at[end];
    peak = std::max(peak, ++live);
  }
  return peak;
}

}  // namespace anydev::ir
