#pragma once

// Numbers of twice the precision, each held as the sum of two floats.

#include "lang/math/real.hpp"

namespace anydev::lang::maths {

template <class T>
struct Pair {
  Value<T> high;
  Value<T> low;
};

/// `larger` is zero, or no smaller in size than `smaller`.
template <class T>
Pair<T> exact_sum(const Value<T>& larger, const Value<T>& smaller) {
  const auto sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

template <class T>
Pair<T> exact_product(const Value<T>& a, const Value<T>& b) {
  const auto product = a * b;
  if (fma_is_fused()) return {product, fma(a, b, -product)};
  // Dekker's way: products of halves are exact.
  const auto halves = [](const Value<T>& x) {
    const auto high = bit_cast<T>(bits_of(x) & (~Bits<T>{0} << (fraction_bits<T> / 2 + 1)));
    return Pair<T>{high, x - high};
  };
  const Pair<T> x = halves(a);
  const Pair<T> y = halves(b);
  return {product, fma(x.low, y.low, fma(x.low, y.high, fma(x.high, y.low, fma(x.high, y.high, -product))))};
}

template <class T>
Pair<T> multiply(const Pair<T>& a, const Value<T>& b) {
  const Pair<T> product = exact_product(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

template <class T>
Pair<T> multiply(const Pair<T>& a, const Pair<T>& b) {
  const Pair<T> product = multiply(a, b.high);
  return {product.high, fma(a.high, b.low, product.low)};
}

template <class T>
Pair<T> add(const Pair<T>& larger, const Pair<T>& smaller) {
  const Pair<T> sum = exact_sum(larger.high, smaller.high);
  return {sum.high, sum.low + (larger.low + smaller.low)};
}

}  // namespace anydev::lang::maths
