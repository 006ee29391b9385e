#pragma once

// The logarithms, and pow. Each writes its argument as 2^exponent (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).

#include <numbers>

#include <anydev/lang/control.hpp>
#include <anydev/lang/variable.hpp>

#include "lang/math/exponential.hpp"
#include "lang/math/pair.hpp"

namespace anydev::lang::maths {

template <class T>
struct Octave {
  Value<T> exponent;
  Value<T> f;
};

/// The exponent, unbiased, where a float has its own. Below it are other bits.
template <class T>
Word<T> octave_bits(const Value<T>& x) {
  return bits_of(x) - std::bit_cast<Bits<T>>(std::numbers::sqrt2_v<T> / 2);
}

template <class T>
Octave<T> octave_of_normal(const Value<T>& x) {
  // Through 32 bits, since AVX2 neither shifts nor converts signed 64-bit integers.
  constexpr int low_bits = word_bits<T> - 32;
  const auto exponent = cast<std::int32_t>(octave_bits(x) >> low_bits) >> (fraction_bits<T> - low_bits);
  return {cast<T>(exponent), bit_cast<T>(bits_of(x) - (octave_bits(x) & ~fraction_mask<T>)) - 1};
}

/// Where the logarithm is infinite or NaN, the exponent is that.
template <class T>
Octave<T> octave_of(const Value<T>& x) {
  const Octave<T> usual = octave_of_normal(x);
  Var<T> exponent = usual.exponent;
  Var<T> f = usual.f;
  for (auto _ : when(!((x >= std::numeric_limits<T>::min()) & (x < infinity<T>)))) {
    const Octave<T> subnormal = octave_of_normal(x * 0x1p64);
    const auto not_positive = select(x == 0, Value<T>(-infinity<T>), not_a_number<T>);
    exponent = select(x > 0, select(x < 1, subnormal.exponent - 64, x), not_positive);
    f = subnormal.f;
  }
  return {exponent, f};
}

template <class T>
Value<T> natural_log(const Octave<T>& x) {
  return fma(x.exponent, std::numbers::ln2, fma(x.f * x.f, polynomial(x.f, Constants<T>::log), x.f));
}

/// log(1 + f) in the base whose logarithm of e is given.
template <class T>
Value<T> small_log(const Value<T>& f, const std::array<T, 2>& log_e) {
  return fma(f, log_e[0], f * fma(f * log_e[0], polynomial(f, Constants<T>::log), log_e[1]));
}

template <class T>
Value<T> log(const Value<T>& x) {
  return natural_log(octave_of(x));
}

template <class T>
Value<T> log2(const Value<T>& x) {
  const auto [exponent, f] = octave_of(x);
  return exponent + small_log(f, Constants<T>::log2_e);
}

template <class T>
Value<T> log10(const Value<T>& x) {
  const auto [exponent, f] = octave_of(x);
  const auto [high, low] = Constants<T>::log10_2;
  return fma(exponent, high, fma(exponent, low, small_log(f, Constants<T>::log10_e)));
}

template <class T>
Value<T> log1p(const Value<T>& x) {
  const auto sum = x + 1;
  const auto [exponent, f] = octave_of(sum);
  // What the sum rounded away goes back into f.
  const auto power = bit_cast<T>((octave_bits(sum) & ~fraction_mask<T>)+std::bit_cast<Bits<T>>(T{1}));
  const auto mended = fma(x - (sum - 1), divide_power_of_two(0, power), f);
  return select((x == 0) | (x == infinity<T>), x, natural_log<T>({exponent, mended}));
}

template <class T>
Pair<T> twice_atanh(const Pair<T>& s) {
  const auto [two_thirds, two_thirds_low] = Constants<T>::two_thirds;
  const Pair<T> square = multiply(s, s);
  const auto higher_terms = polynomial(square.high, Constants<T>::atanh);
  if constexpr (std::is_same_v<T, float>) {
    // The cubic term is a hundredth of the sum, so f32's short range of exponents can bear its rounding.
    const auto cube = fma(square.high, s.high, fma(square.low, s.high, square.high * s.low));
    return {s.high * 2, fma(cube, fma(square.high, higher_terms, two_thirds), s.low * 2)};
  } else {
    const Pair<T> series = exact_sum<T>(two_thirds, fma(square.high, higher_terms, two_thirds_low));
    return add<T>({s.high * 2, s.low * 2}, multiply(multiply(square, s), series));
  }
}

/// log x to more bits than a float has, since pow multiplies its error by up to `exp_highest`.
template <class T>
Pair<T> precise_log(const Value<T>& x) {
  // log(1 + f) is 2 atanh s, with s = f / (2 + f).
  const auto [exponent, f] = octave_of(x);
  const Pair<T> divisor = exact_sum<T>(2, f);
  const auto reciprocal = 1 / divisor.high;
  const auto quotient = f * reciprocal;
  const Pair<T> back = multiply(divisor, quotient);
  const Pair<T> s{quotient, ((f - back.high) - back.low) * reciprocal};

  const auto [ln2_high, ln2_low] = Constants<T>::ln2;
  const Pair<T> sum = add<T>({exponent * ln2_high, exponent * ln2_low}, twice_atanh(s));
  return exact_sum(sum.high, sum.low);
}

/// C's rules for a base that is not positive, and for operands that are not finite. `usual` is |x|^y where both are.
template <class T>
Value<T> special_pow(const Value<T>& x, const Value<T>& y, const Value<T>& usual) {
  const auto base = abs(x);
  const auto endless = abs(y) == infinity<T>;
  const auto limit = select((base > 1) == (y > 0), Value<T>(infinity<T>), 0);
  const auto size = select((base == 0) | (base == infinity<T>) | endless, limit, usual);
  const auto whole = rint(y) == y;
  const auto odd = whole & (rint(y * 0.5) != y * 0.5);
  const auto undefined = (x != x) | (y != y) | ((x < 0) & (x > -infinity<T>)&!whole);
  const auto one = (x == 1) | (y == 0) | ((base == 1) & endless);
  return select(one, 1, select(undefined, not_a_number<T>, select(odd, with_sign_of(x, size), size)));
}

template <class T>
Value<T> pow(const Value<T>& x, const Value<T>& y) {
  const Pair<T> power = multiply(precise_log(abs(x)), y);
  const auto bounded = at_most(exp_highest<T>, at_least(exp_lowest<T>, power.high));
  Var<T> result = times_exp<T>(1, {bounded, select(bounded == power.high, power.low, 0)});
  for (auto _ : when(!((x > 0) & (x < infinity<T>)&(abs(y) < infinity<T>)))) result = special_pow<T>(x, y, result);
  return result;
}

}  // namespace anydev::lang::maths
