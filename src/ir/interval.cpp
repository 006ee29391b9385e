#include "ir/interval.hpp"

#include <algorithm>
#include <bit>

namespace anydev::ir {
namespace {

__extension__ using Wide = unsigned __int128;

/// Exact bounds, wrapped to the type; they survive if both wrap the same number of times.
Interval wrapped(Type type, Wide low, Wide high) {
  if (low >> bit_width(type) != high >> bit_width(type)) return Interval::any(type);
  return {static_cast<std::uint64_t>(low) & all_ones(type), static_cast<std::uint64_t>(high) & all_ones(type)};
}

Interval truth(bool always, bool never) { return {always ? 1U : 0U, never ? 0U : 1U}; }

/// The operations whose meaning depends on signedness, for operands that are not negative.
Interval bound_natural(Op op, Type type, Interval a, Interval b) {
  switch (op) {
    case Op::abs: return a;
    case Op::cast: return is_integer(type) ? wrapped(type, a.low, a.high) : Interval::any(type);
    case Op::div: return b.low == 0 ? Interval{0, a.high} : Interval{a.low / b.high, a.high / b.low};
    case Op::rem: return {0, std::min(a.high, std::max<std::uint64_t>(b.high, 1) - 1)};
    case Op::shr: return b.high < bit_width(type) ? Interval{a.low >> b.high, a.high >> b.low} : Interval{0, a.high};
    case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::lt: return truth(a.high < b.low, a.low >= b.high);
    case Op::le: return truth(a.high <= b.low, a.low > b.high);
    default: return Interval::any(type);
  }
}

}  // namespace

Interval join(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval bound(Op op, Type type, Type operand_type, const std::array<Interval, 3>& operands) {
  const auto [a, b, c] = operands;
  if (op == Op::select) return join(b, c);
  if (is_float(type) || is_float(operand_type)) return Interval::any(type);
  const Wide modulus = Wide{1} << bit_width(type);
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::bit_cast: return a;
    case Op::add: return wrapped(type, Wide{a.low} + b.low, Wide{a.high} + b.high);
    case Op::sub: return wrapped(type, modulus + a.low - b.high, modulus + a.high - b.low);
    case Op::mul: return wrapped(type, Wide{a.low} * b.low, Wide{a.high} * b.high);
    case Op::shl:
      return b.high < bit_width(type) ? wrapped(type, Wide{a.low} << b.low, Wide{a.high} << b.high)
                                      : Interval::any(type);
    case Op::bit_and: return {0, std::min(a.high, b.high)};
    case Op::bit_or:
    case Op::bit_xor: return {0, static_cast<std::uint64_t>((Wide{1} << std::bit_width(a.high | b.high)) - 1)};
    case Op::popcount:
    case Op::leading_zeros:
    case Op::trailing_zeros: return {0, bit_width(type)};
    case Op::eq: return truth(false, apart);
    case Op::ne: return truth(apart, false);
    default: break;
  }
  if (a.is_natural(operand_type) && b.is_natural(operand_type)) return bound_natural(op, type, a, b);
  // The two halves of a clamp, on a number that may be negative.
  if (op == Op::max && b.is_natural(type)) return {b.low, largest(type)};
  return Interval::any(type);
}

}  // namespace anydev::ir
