#pragma once

// The circular functions and their inverses.

#include "lang/math/quarter_turns.hpp"

namespace anydev::lang::maths {

template <class T>
Value<T> small_sin(const Value<T>& r) {
  return odd_polynomial(r, Constants<T>::sin);
}

template <class T>
Value<T> small_cos(const Value<T>& r) {
  const auto square = r * r;
  return fma(square, polynomial(square, Constants<T>::cos), 1);
}

/// Negates `x` where the top bit of `flips` is set.
template <class T>
Value<T> flip_sign(const Value<T>& x, const Word<T>& flips) {
  return bit_cast<T>(bits_of(x) ^ (flips & sign_mask<T>));
}

/// sin(n pi / 2 + r)
template <class T>
Value<T> sine(const Word<T>& n, const Value<T>& r) {
  return flip_sign(select((n & 1) == 0, small_sin(r), small_cos(r)), n << (word_bits<T> - 2));
}

template <class T>
Value<T> sin(const Value<T>& x) {
  const auto [n, r] = quarter_turns(abs(x));
  return flip_sign(sine(n, r), bits_of(x));
}

template <class T>
Value<T> cos(const Value<T>& x) {
  const auto [n, r] = quarter_turns(abs(x));
  return sine(n + 1, r);
}

template <class T>
Value<T> tan(const Value<T>& x) {
  const auto [n, r] = quarter_turns(abs(x));
  const auto even = (n & 1) == 0;
  const auto sin_r = small_sin(r);
  const auto cos_r = small_cos(r);
  return flip_sign(select(even, sin_r, cos_r) / select(even, cos_r, sin_r), bits_of(x) ^ (n << (word_bits<T> - 1)));
}

/// `quarters` pi / 2 + t + t z P(z), with the small parts summed first.
template <class T>
Value<T> angle(const Value<T>& quarters, const Value<T>& t, const Value<T>& z,
               std::span<const std::type_identity_t<T>> terms) {
  const auto [half_pi, half_pi_low] = Constants<T>::half_pi;
  return fma(quarters, half_pi, t) + fma(t * z, polynomial(z, terms), quarters * half_pi_low);
}

/// Above 1/2, where a polynomial would not do, acos a is 2 asin(sqrt(z)) with z = (1 - a) / 2.
template <class T>
struct Arc {
  explicit Arc(const Value<T>& size)
      : steep(size > 0.5), z(select(steep, fma(size, -0.5, 0.5), size * size)), chord(sqrt(z) * 2) {}

  Bool steep;
  Value<T> z;
  Value<T> chord;
};

template <class T>
Value<T> asin(const Value<T>& x) {
  const Arc<T> arc(abs(x));
  return with_sign_of(x, angle(cast<T>(arc.steep), select(arc.steep, -arc.chord, abs(x)), arc.z, Constants<T>::asin));
}

template <class T>
Value<T> acos(const Value<T>& x) {
  const Arc<T> arc(abs(x));
  const auto quarters = select(arc.steep, select(x < 0, Value<T>(2), 0), 1);
  return angle(quarters, select(arc.steep, with_sign_of(x, arc.chord), -x), arc.z, Constants<T>::asin);
}

template <class T>
Value<T> atan(const Value<T>& x) {
  const auto steep = abs(x) > 1;
  const auto t = select(steep, -1 / abs(x), abs(x));
  return with_sign_of(x, angle(cast<T>(steep), t, t * t, Constants<T>::atan));
}

template <class T>
Value<T> atan2(const Value<T>& y, const Value<T>& x) {
  const auto rise = abs(y);
  const auto run = abs(x);
  const auto steep = rise > run;
  // Two zeros lie on the axis, and two infinities on the diagonal.
  const auto slope = select(rise == run, cast<T>(run != 0), select(steep, run, rise) / select(steep, rise, run));
  const auto t = flip_sign(select(steep, -slope, slope), bits_of(x));
  const auto quarters = select(steep, 1, select(sign_of(x) != 0, Value<T>(2), 0));
  return with_sign_of(y, angle(quarters, t, t * t, Constants<T>::atan));
}

}  // namespace anydev::lang::maths
