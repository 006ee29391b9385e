#pragma once

// What the maths functions share: the layout of a float, polynomials, and rounding to a whole number.

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

#include <anydev/lang/arithmetic.hpp>

#include "lang/math/constants.hpp"
#include "lang/tracer.hpp"

namespace anydev::lang::maths {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
template <class T>
using SignedBits = std::make_signed_t<Bits<T>>;
template <class T>
using Word = Value<Bits<T>>;

template <class T>
inline constexpr int word_bits = 8 * sizeof(T);
template <class T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
template <class T>
inline constexpr Bits<T> sign_mask = Bits<T>{1} << (word_bits<T> - 1);
template <class T>
inline constexpr Bits<T> fraction_mask = (Bits<T>{1} << fraction_bits<T>)-1;
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <class T>
constexpr T by_type(double for_f32, double for_f64) {
  return static_cast<T>(std::is_same_v<T, float> ? for_f32 : for_f64);
}

inline bool fma_is_fused() { return Tracer::current().options().fused_multiply_add; }

template <class T>
bool has_scale() {
  return std::is_same_v<T, float> && Tracer::current().options().scales_floats;
}

template <class T>
Word<T> bits_of(const Value<T>& x) {
  return bit_cast<Bits<T>>(x);
}

template <class T>
Word<T> sign_of(const Value<T>& x) {
  return bits_of(x) & sign_mask<T>;
}

/// `size` is not negative, or has the sign of `x` already.
template <class T>
Value<T> with_sign_of(const Value<T>& x, const Value<T>& size) {
  return bit_cast<T>(bits_of(size) | sign_of(x));
}

// Unlike `min` and `max`, these keep a NaN, and are one instruction on x86.
template <class T>
Value<T> at_most(T limit, const Value<T>& x) {
  return select(x > limit, limit, x);
}
template <class T>
Value<T> at_least(T limit, const Value<T>& x) {
  return select(x < limit, limit, x);
}

/// 2^`power` / `scale`, for a `scale` that is a power of two; zero where that is below the normal numbers.
template <class T>
Value<T> divide_power_of_two(int power, const Value<T>& scale) {
  const auto dividend = static_cast<Bits<T>>(2 * bias<T> + power) << fraction_bits<T>;
  return bit_cast<T>(max(bit_cast<SignedBits<T>>(dividend - bits_of(scale)), 0));
}

/// Horner's rule over every `stride`th coefficient, lowest power first.
template <class T>
Value<T> horner(const Value<T>& x, std::span<const std::type_identity_t<T>> terms, std::size_t stride = 1) {
  if (terms.size() <= stride) return terms.front();
  return fma(horner(x, terms.subspan(stride), stride), x, terms.front());
}

/// A long polynomial's high terms run as two chains, for half the latency. The low ones decide the error.
template <class T>
Value<T> polynomial(const Value<T>& x, std::span<const std::type_identity_t<T>> terms) {
  if (terms.size() <= 12) return horner(x, terms);
  const auto square = x * x;
  const auto odd = horner(square, terms.subspan(3), 2);
  const auto high = fma(odd, x, horner(square, terms.subspan(2), 2));
  return fma(fma(high, x, terms[1]), x, terms[0]);
}

/// x + x^3 P(x^2)
template <class T>
Value<T> odd_polynomial(const Value<T>& x, std::span<const std::type_identity_t<T>> terms) {
  const auto square = x * x;
  return fma(x * square, polynomial(square, terms), x);
}

template <class T>
struct Whole {
  Value<T> value;
  /// Its low bits hold the number plus the offset that was asked for. Those from `fraction_bits - 1` up are junk.
  Word<T> low_bits;
};

/// The whole number nearest to `x * factor`, which is below 2^21 in size.
template <class T>
Whole<T> nearest_whole(const Value<T>& x, double factor, int offset = 0) {
  // A sum this large has no bits left for a fraction.
  const T shift = static_cast<T>(Bits<T>{3} << (fraction_bits<T> - 1)) + static_cast<T>(offset);
  const auto shifted = factor == 1 ? x + shift : fma(x, factor, shift);
  if constexpr (std::is_same_v<T, float>) {
    // Through integers, since a shader compiler may cancel a sum and a difference of floats. None has `scale`.
    if (!has_scale<T>())
      return {cast<T>(bit_cast<std::int32_t>(shifted) - std::bit_cast<std::int32_t>(shift)), bits_of(shifted)};
  }
  return {shifted - shift, bits_of(shifted)};
}

/// The power of two whose biased exponent is in the number's low bits.
template <class T>
Value<T> power_of_two(const Whole<T>& exponent) {
  return bit_cast<T>(exponent.low_bits << fraction_bits<T>);
}

/// `x - n * constant`, for a constant in pieces, largest first.
template <class T>
Value<T> subtract_multiple(const Value<T>& x, const Value<T>& n, std::span<const std::type_identity_t<T>> pieces) {
  return pieces.empty() ? x : subtract_multiple(fma(n, -pieces.front(), x), n, pieces.subspan(1));
}

}  // namespace anydev::lang::maths
