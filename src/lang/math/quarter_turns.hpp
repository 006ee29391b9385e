#pragma once

// Writes an angle of any size as n pi / 2 + r, with r at most about pi / 4 in size and right to its last bit or so.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <anydev/lang/control.hpp>
#include <anydev/lang/variable.hpp>

#include "lang/math/pair.hpp"

namespace anydev::lang::maths {

template <class T>
struct QuarterTurns {
  /// Only the lowest two bits count.
  Word<T> n;
  Value<T> r;
};

/// The upper word of the product.
template <class Unsigned>
Value<Unsigned> multiply_high(const Value<Unsigned>& a, const Value<Unsigned>& b) {
  constexpr int half = word_bits<Unsigned> / 2;
  constexpr Unsigned low = (Unsigned{1} << half) - 1;
  const auto first = (a >> half) * (b & low) + (((a & low) * (b & low)) >> half);
  const auto second = (a & low) * (b >> half) + (first & low);
  return (a >> half) * (b >> half) + (first >> half) + (second >> half);
}

/// Three words of the bits of 2 / pi, from `position`; the binary point is one word in.
template <class T>
std::array<Word<T>, 3> bits_of_two_over_pi(const Word<T>& position) {
  constexpr std::size_t width = word_bits<T>;
  constexpr std::size_t last_start = (bias<T> - fraction_bits<T> - 2 + width) / width;
  std::vector<Word<T>> words{Word<T>(0)};
  for (std::size_t bit = 0; words.size() < last_start + 4; bit += width) {
    words.emplace_back(static_cast<Bits<T>>(two_over_pi.at(bit / 64) >> (64 - width - bit % 64)));
  }
  // A barrel shifter, so that no table is needed in memory.
  for (std::size_t step = std::bit_floor(last_start); step > 0; step /= 2) {
    const auto moves = (position & static_cast<Bits<T>>(step * width)) != 0;
    std::vector<Word<T>> moved;
    moved.reserve(step + 3);
    for (std::size_t i = 0; i < step + 3; ++i) {
      moved.push_back(i + step < words.size() ? select(moves, words[i + step], words[i]) : words[i]);
    }
    words.swap(moved);
  }
  // Shift counts are taken modulo the width.
  const auto word = [&](std::size_t i) { return (words[i] << position) | (words[i + 1] >> 1 >> ~position); };
  return {word(0), word(1), word(2)};
}

/// Payne and Hanek's way: multiply, in integers, by just those bits of 2 / pi that decide the product modulo 4.
template <class T>
QuarterTurns<T> quarter_turns_of_huge(const Value<T>& size) {
  constexpr int point = word_bits<T> - 2;
  const auto digits = (bits_of(size) & fraction_mask<T>) | (fraction_mask<T> + 1);
  const auto window = bits_of_two_over_pi<T>((bits_of(size) >> fraction_bits<T>)-(bias<T> + fraction_bits<T> - point));
  const auto carried = multiply_high(digits, window[2]);
  const auto low = digits * window[1] + carried;
  const auto high = digits * window[0] + multiply_high(digits, window[1]) + cast<Bits<T>>(low < carried);

  const auto n = (high + (Bits<T>{1} << (point - 1))) >> point;
  const auto rest = bit_cast<SignedBits<T>>(high - (n << point));
  // Each of the two parts fits a float exactly.
  const Pair<T> whole = exact_sum(cast<T>(rest & ~0xFFF), cast<T>(rest & 0xFFF));
  const Pair<T> turns{whole.high, fma(cast<T>(low), std::ldexp(1.0, -word_bits<T>), whole.low)};
  const auto [half_pi, half_pi_low] = Constants<T>::half_pi;
  const Pair<T> r = multiply<T>(turns, Pair<T>{std::ldexp(half_pi, -point), std::ldexp(half_pi_low, -point)});
  return {n, select(size < infinity<T>, r.high + r.low, not_a_number<T>)};
}

/// `size` is not negative.
template <class T>
QuarterTurns<T> quarter_turns(const Value<T>& size) {
  // Cody and Waite's way. Without a fused multiply-add, n times each piece must fit a float.
  const bool fused = fma_is_fused();
  const Whole<T> whole = nearest_whole(size, 2 * std::numbers::inv_pi);
  Var<Bits<T>> n = whole.low_bits;
  Var<T> r = fused ? subtract_multiple(size, whole.value, Constants<T>::half_pi_pieces)
                   : subtract_multiple(size, whole.value, Constants<T>::half_pi_short_pieces);
  for (auto _ : when(size > by_type<T>(fused ? 0x1p16 : 6400, 0x1p21))) {
    const QuarterTurns<T> huge = quarter_turns_of_huge(size);
    n = huge.n;
    r = huge.r;
  }
  return {n, r};
}

}  // namespace anydev::lang::maths
