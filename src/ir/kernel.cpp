#include "ir/kernel.hpp"

#include <algorithm>

namespace anydev::ir {

std::uint32_t Signature::buffer_count() const {
  return static_cast<std::uint32_t>(std::ranges::count(memories, Space::buffer, &Memory::space));
}

std::uint64_t Signature::bytes_in(Space space) const {
  std::uint64_t bytes = 0;
  for (const Memory& memory : memories) {
    if (memory.space == space) bytes += std::uint64_t{memory.count} * memory.element_size;
  }
  return bytes;
}

std::uint32_t Kernel::scalar_bytes() const {
  std::uint32_t bytes = 0;
  for (const Instruction& it : code) {
    if (it.op == Op::argument) bytes = std::max(bytes, static_cast<std::uint32_t>(it.immediate) + byte_size(it.type));
  }
  return bytes;
}

std::vector<std::uint32_t> Kernel::count_uses() const {
  std::vector<std::uint32_t> uses(size());
  for (const Instruction& it : code) {
    for (const Id operand : it.operands) ++uses[operand];
  }
  return uses;
}

Regions::Regions(const Kernel& kernel)
    : kernel_(kernel), parent_(kernel.size(), no_id), end_(kernel.size(), no_id), then_end_(kernel.size(), no_id) {
  Id open = no_id;
  for (Id id = 0; id < kernel.size(); ++id) {
    const Op op = kernel[id].op;
    if ((op == Op::else_ || op == Op::end) && then_end_[open] == no_id) then_end_[open] = id;
    if (op == Op::end) {
      end_[open] = end_[then_end_[open]] = id;
      open = parent_[open];
    }
    parent_[id] = open;
    if (opens_region(op)) open = id;
  }
}

Id Regions::loop_around(Id id) const {
  Id region = parent(id);
  while (region != no_id && kernel_[region].op != Op::repeat) region = parent(region);
  return region;
}

bool Regions::is_innermost_loop(Id repeat) const {
  return !std::ranges::contains(&kernel_[repeat + 1], &kernel_[end(repeat)], Op::repeat, &Instruction::op);
}

std::vector<Id> Regions::phis(Id opener) const {
  std::vector<Id> found;
  Id id = (kernel_[opener].op == Op::scope ? end_[opener] : opener) + 1;
  while (id < kernel_.size() && kernel_[id].op == Op::phi) found.push_back(id++);
  return found;
}

}  // namespace anydev::ir
