#include "runtime/check/warp.hpp"

namespace anydev::runtime::check {

using ir::Op;

PerLane<std::uint64_t> evaluate_warp(const ir::Instruction& instruction,
                                     const PerLane<std::optional<ir::Bits>>& lanes) {
  const bool combines = instruction.op == Op::warp_reduce || instruction.op == Op::warp_scan;
  PerLane<std::uint64_t> values{};
  for (std::size_t lane = 0; lane < ir::warp_size; ++lane) {
    values[lane] = lanes[lane] ? (*lanes[lane])[0]
                   : combines  ? ir::identity_of(instruction.combine, instruction.type)
                               : 0;
  }

  PerLane<std::uint64_t> results{};
  if (instruction.op == Op::shuffle) {
    for (std::size_t lane = 0; lane < ir::warp_size; ++lane) {
      if (lanes[lane]) results[lane] = values[(*lanes[lane])[1] % ir::warp_size];
    }
    return results;
  }
  if (instruction.op == Op::ballot) {
    std::uint64_t votes = 0;
    for (std::size_t lane = 0; lane < ir::warp_size; ++lane) votes |= values[lane] << lane;
    results.fill(votes);
    return results;
  }

  // The scan's last lane is the reduction: both join the same pairs.
  for (std::size_t half = 1; half < ir::warp_size; half *= 2) {
    for (std::size_t lane = 0; lane < ir::warp_size; ++lane) {
      if ((lane & half) == 0) continue;
      const std::uint64_t lower = values[lane / half * half - 1];
      values[lane] = ir::evaluate(instruction.combine, instruction.type, instruction.type, {lower, values[lane], 0});
    }
  }
  results.fill(values.back());
  return instruction.op == Op::warp_scan ? values : results;
}

}  // namespace anydev::runtime::check
