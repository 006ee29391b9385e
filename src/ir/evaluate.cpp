#include "ir/evaluate.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include <anydev/error.hpp>
#include <anydev/half.hpp>

namespace anydev::ir {
namespace {

[[noreturn]] void not_arithmetic() { throw Error(Reason::invalid_kernel, "an operation does not fit its type"); }

/// In a wider type than the result's, since the C library's own error may exceed the bound that devices keep.
template <class Wide>
Wide library_math(MathFunction function, Wide x, Wide y) {
  using enum MathFunction;
  switch (function) {
    case exp: return std::exp(x);
    case exp2: return std::exp2(x);
    case expm1: return std::expm1(x);
    case log: return std::log(x);
    case log2: return std::log2(x);
    case log10: return std::log10(x);
    case log1p: return std::log1p(x);
    case pow: return std::pow(x, y);
    case rsqrt: return 1 / std::sqrt(x);
    case sin: return std::sin(x);
    case cos: return std::cos(x);
    case tan: return std::tan(x);
    case asin: return std::asin(x);
    case acos: return std::acos(x);
    case atan: return std::atan(x);
    case atan2: return std::atan2(x, y);
    case sinh: return std::sinh(x);
    case cosh: return std::cosh(x);
    case tanh: return std::tanh(x);
    case erf: return std::erf(x);
    case erfc: return std::erfc(x);
  }
  not_arithmetic();
}

template <class Real, class Word>
std::uint64_t evaluate_real(Op op, const Bits& operands, std::uint64_t immediate) {
  const auto real = [&](std::size_t i) { return std::bit_cast<Real>(static_cast<Word>(operands[i])); };
  const auto bits = [](Real value) -> std::uint64_t { return std::bit_cast<Word>(value); };
  const Real a = real(0);
  const Real b = real(1);
  using Wide = std::conditional_t<sizeof(Real) == 4, double, long double>;
  switch (op) {
    case Op::neg: return bits(-a);
    case Op::abs: return bits(std::abs(a));
    case Op::sqrt: return bits(std::sqrt(a));
    case Op::floor: return bits(std::floor(a));
    case Op::ceil: return bits(std::ceil(a));
    case Op::trunc: return bits(std::trunc(a));
    case Op::rint: return bits(std::nearbyint(a));
    case Op::add: return bits(a + b);
    case Op::sub: return bits(a - b);
    case Op::mul: return bits(a * b);
    case Op::div: return bits(a / b);
    case Op::min: return bits(b < a || std::isnan(a) ? b : a);
    case Op::max: return bits(b > a || std::isnan(a) ? b : a);
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::lt: return a < b;
    case Op::le: return a <= b;
    case Op::fma: return bits(std::fma(a, b, real(2)));
    case Op::scale: return bits(static_cast<Real>(a * std::exp2(Wide{b})));
    case Op::math: return bits(static_cast<Real>(library_math<Wide>(static_cast<MathFunction>(immediate), a, b)));
    default: not_arithmetic();
  }
}

std::uint64_t evaluate_integer(Op op, Type type, std::uint64_t a, std::uint64_t b) {
  const unsigned width = bit_width(type);
  const bool sign = is_signed(type);
  const std::int64_t signed_a = as_signed(type, a);
  const std::int64_t signed_b = as_signed(type, b);
  const auto less = [&] { return sign ? signed_a < signed_b : a < b; };
  switch (op) {
    case Op::neg: return 0 - a;
    case Op::abs: return sign && signed_a < 0 ? 0 - a : a;
    case Op::bit_not: return ~a;
    case Op::popcount: return std::popcount(a);
    case Op::leading_zeros: return width - std::bit_width(a);
    case Op::trailing_zeros: return a == 0 ? width : std::countr_zero(a);
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div:
      if (b == 0) return a;
      if (sign) return signed_b == -1 ? 0 - a : static_cast<std::uint64_t>(signed_a / signed_b);
      return a / b;
    case Op::rem:
      if (b == 0 || (sign && signed_b == -1)) return 0;
      return sign ? static_cast<std::uint64_t>(signed_a % signed_b) : a % b;
    case Op::min: return less() ? a : b;
    case Op::max: return less() ? b : a;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return a << (b & (width - 1));
    case Op::shr: return sign ? static_cast<std::uint64_t>(signed_a >> (b & (width - 1))) : a >> (b & (width - 1));
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::lt: return less();
    case Op::le: return less() || a == b;
    default: not_arithmetic();
  }
}

std::uint64_t saturate(Type to, double value) {
  if (std::isnan(value)) return 0;
  const double limit = std::ldexp(1.0, static_cast<int>(bit_width(to)) - (is_signed(to) ? 1 : 0));
  if (value >= limit) return largest(to);
  if (value <= (is_signed(to) ? -limit : 0)) return smallest(to);
  return is_signed(to) ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                       : static_cast<std::uint64_t>(value);
}

std::uint64_t convert(Type from, Type to, std::uint64_t bits) {
  if (is_float(from))
    return is_float(to) ? real_bits(to, real_value(from, bits)) : saturate(to, real_value(from, bits));
  if (!is_float(to)) return widen(from, bits);
  // Straight to the type: through double, a 64-bit integer would be rounded twice.
  const auto round = [&](auto integer) {
    return real_bits(to, to == Type::f32 ? static_cast<float>(integer) : static_cast<double>(integer));
  };
  return is_signed(from) ? round(as_signed(from, bits)) : round(bits);
}

}  // namespace

std::uint64_t evaluate(Op op, Type type, Type operand_type, const Bits& operands, std::uint64_t immediate) {
  if (op == Op::select) return operands[0] != 0 ? operands[1] : operands[2];
  if (op == Op::bit_cast) return operands[0];
  if (op == Op::cast) return convert(operand_type, type, operands[0]) & all_ones(type);
  if (operand_type == Type::f32) return evaluate_real<float, std::uint32_t>(op, operands, immediate);
  if (operand_type == Type::f64) return evaluate_real<double, std::uint64_t>(op, operands, immediate);
  return evaluate_integer(op, operand_type, operands[0], operands[1]) & all_ones(type);
}

std::uint64_t real_bits(Type type, double value) {
  if (type == Type::f64) return std::bit_cast<std::uint64_t>(value);
  const auto single = static_cast<float>(value);
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(single);
  return type == Type::f16 ? Half(single).bits : BFloat16(single).bits;
}

double real_value(Type type, std::uint64_t bits) {
  if (type == Type::f64) return std::bit_cast<double>(bits);
  if (type == Type::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto narrow = static_cast<std::uint16_t>(bits);
  return type == Type::f16 ? float{std::bit_cast<Half>(narrow)} : float{std::bit_cast<BFloat16>(narrow)};
}

std::uint64_t identity_of(Op combine, Type type) {
  if (is_float(type)) return real_bits(type, combine == Op::add ? -0.0 : std::numeric_limits<double>::quiet_NaN());
  switch (combine) {
    case Op::min: return largest(type);
    case Op::max: return smallest(type);
    case Op::bit_and: return all_ones(type);
    default: return 0;
  }
}

}  // namespace anydev::ir
