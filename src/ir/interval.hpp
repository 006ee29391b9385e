#pragma once

#include <array>
#include <cstdint>

#include "ir/kernel.hpp"

namespace anydev::ir {

/// Bounds on a value's bits, read as an unsigned number.
struct Interval {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static Interval any(Type type) { return {0, all_ones(type)}; }
  bool is_single() const { return low == high; }
  /// The bits are the number itself, under either signedness.
  bool is_natural(Type type) const { return high <= largest(type); }
};

Interval join(Interval a, Interval b);

/// Bounds on the result of an arithmetic instruction. `operand_type` is the first operand's.
Interval bound(Op op, Type type, Type operand_type, const std::array<Interval, 3>& operands);

}  // namespace anydev::ir
