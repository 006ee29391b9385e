#pragma once

// The exponentials, and the functions made of them. Each writes its argument as n log 2 + r, with r small.

#include <numbers>

#include "lang/math/pair.hpp"

namespace anydev::lang::maths {

/// Past these, e^x is zero or infinite.
template <class T>
inline constexpr T exp_lowest = by_type<T>(-104, -746);
template <class T>
inline constexpr T exp_highest = by_type<T>(89, 710);

template <class T>
struct LogTwos {
  Whole<T> n;
  Value<T> r;
};

template <class T>
LogTwos<T> count_log_twos(const Value<T>& x, int offset) {
  const Whole<T> n = nearest_whole(x, std::numbers::log2e, offset);
  return {n, subtract_multiple(x, n.value, Constants<T>::ln2)};
}

/// `x * 2^n`, for an `n` offset by twice the bias. Two factors let it overflow, and underflow gradually.
template <class T>
Value<T> scale(const Value<T>& x, const Whole<T>& n) {
  if (has_scale<T>())
    return Value<T>(detail::emit(ir::Op::scale, detail::type_of<T>(), {x.handle(), n.value.handle()}));
  const auto first = (n.low_bits << (fraction_bits<T> - 1)) & ~fraction_mask<T>;
  return x * bit_cast<T>(first) * bit_cast<T>(bits_of(power_of_two(n)) - first);
}

template <class T>
Value<T> small_expm1(const Value<T>& r) {
  return fma(r * r, polynomial(r, Constants<T>::expm1), r);
}

/// An odd function that is `x` to within rounding near zero, where `elsewhere` would lose a sign or a subnormal's bit.
template <class T>
Value<T> identity_near_zero(const Value<T>& x, const Value<T>& elsewhere) {
  return select(abs(x) < std::numeric_limits<T>::epsilon() / 4, x, elsewhere);
}

template <class T>
Value<T> exp(const Value<T>& x) {
  const auto [n, r] = count_log_twos(at_most(exp_highest<T>, at_least(exp_lowest<T>, x)), 2 * bias<T>);
  return scale(fma(polynomial(r, Constants<T>::exp), r, 1), n);
}

template <class T>
Value<T> exp2(const Value<T>& x) {
  const auto bounded = at_most(T{bias<T> + 1}, at_least(T{-bias<T> - fraction_bits<T> - 1}, x));
  const Whole<T> n = nearest_whole(bounded, 1, 2 * bias<T>);
  const auto r = bounded - n.value;
  return scale(fma(polynomial(r, Constants<T>::exp2), r, 1), n);
}

/// `factor * e^x`, for an `x` from `exp_lowest` to `exp_highest`.
template <class T>
Value<T> times_exp(const Value<T>& factor, const Pair<T>& x) {
  const Whole<T> n = nearest_whole(x.high, std::numbers::log2e, 2 * bias<T>);
  const auto [ln2_high, ln2_low] = Constants<T>::ln2;
  const auto r = fma(n.value, -ln2_high, x.high) + fma(n.value, -ln2_low, x.low);
  return scale(fma(small_expm1(r), factor, factor), n);
}

template <class T>
Value<T> expm1(const Value<T>& x) {
  // Worked out at half size, since 2^n may overflow where the result does not.
  const auto [n, r] = count_log_twos(at_most(exp_highest<T>, at_least(T{-40}, x)), bias<T> - 1);
  const auto power = power_of_two(n);
  return identity_near_zero(x, fma(small_expm1(r), power, power - 0.5) * 2);
}

/// sinh or cosh of `size`, from the sum formulae over n log 2 and r. It needs no division.
template <class T>
Value<T> hyperbolic(const Value<T>& size, bool sine) {
  const auto [n, r] = count_log_twos(at_most(by_type<T>(89.5, 710.6), size), bias<T> - 2);
  const auto square = r * r;
  const std::span<const T> terms = Constants<T>::expm1;
  const auto cosh_r_less_one = square * horner(square, terms, 2);
  const auto sinh_r = fma(r * square, horner(square, terms.subspan(1), 2), r);
  // As in expm1, at half size.
  const auto rising = power_of_two(n);
  const auto falling = divide_power_of_two(-4, rising);
  const auto same = sine ? rising - falling : rising + falling;
  const auto other = sine ? rising + falling : rising - falling;
  return (fma(other, sinh_r, same * cosh_r_less_one) + same) * 2;
}

template <class T>
Value<T> sinh(const Value<T>& x) {
  return identity_near_zero(x, with_sign_of(x, hyperbolic(abs(x), true)));
}

template <class T>
Value<T> cosh(const Value<T>& x) {
  return hyperbolic(abs(x), false);
}

template <class T>
Value<T> tanh(const Value<T>& x) {
  // Here x is n log(2) / 2 + r, and the tanh of the first part is (2^n - 1) / (2^n + 1).
  const auto size = at_most(by_type<T>(10, 20), abs(x));
  const Whole<T> n = nearest_whole(size, 2 * std::numbers::log2e, bias<T>);
  // One piece of log 2 is enough: as its error grows with n, tanh flattens.
  const auto t = odd_polynomial(fma(n.value, -std::numbers::ln2 / 2, size), Constants<T>::tanh);
  const auto below = power_of_two(n) - 1;
  const auto above = power_of_two(n) + 1;
  return with_sign_of(x, fma(above, t, below) / fma(below, t, above));
}

template <class T>
Value<T> erf(const Value<T>& x) {
  // 1 - e^(log erfc), where the logarithm is close to a parabola.
  const auto size = at_most(by_type<T>(4, 6), abs(x));
  const auto [n, r] = count_log_twos(-fma(size, polynomial(size, Constants<T>::erf), size), bias<T>);
  const auto power = power_of_two(n);
  return with_sign_of(x, fma(-small_expm1(r), power, 1 - power));
}

template <class T>
Value<T> erfc(const Value<T>& x) {
  const auto size = at_most(by_type<T>(10.1, 27.3), abs(x));
  const auto shifted = size + erfc_pivot;
  const auto factor = polynomial(size / shifted - 0.5, Constants<T>::erfc) / shifted;
  const auto tail = times_exp(factor, exact_product(-size, size));
  return select(x < 0, 2 - tail, tail);
}

}  // namespace anydev::lang::maths
