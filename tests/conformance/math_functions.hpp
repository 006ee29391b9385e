#pragma once

// Each maths function with its reference and the bounds that docs/maths.md gives.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>

#include <anydev/anydev.hpp>

namespace anydev::testing {

template <class T>
struct MathFunction {
  std::string_view name;
  lang::Value<T> (*traced)(const lang::Value<T>& x, const lang::Value<T>& y);
  long double (*reference)(long double x, long double y);
  /// In units in the last place.
  double bound;
  double unfused_bound;
  /// Where the function changes, and so where most samples go: x is within this of zero.
  double reach;
};

namespace reference {
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2,
    std::expm1, std::log, std::log10, std::log1p, std::log2, std::pow, std::sin, std::sinh, std::tan, std::tanh;
inline long double rsqrt(long double x) { return 1 / std::sqrt(x); }
}  // namespace reference

#define ANYDEV_ROW(name, bound, unfused, reach, ...)                                                                \
  MathFunction<T> {                                                                                                 \
    #name, [](const auto& x, [[maybe_unused]] const auto& y) { return lang::name(__VA_ARGS__); },                   \
        [](long double x, [[maybe_unused]] long double y) { return reference::name(__VA_ARGS__); }, bound, unfused, \
        reach                                                                                                       \
  }

template <class T>
inline constexpr double exp_reach = sizeof(T) == 4 ? 105 : 750;

template <class T>
inline constexpr std::array math_functions{
    ANYDEV_ROW(exp, 2, 2.5, exp_reach<T>, x),
    ANYDEV_ROW(exp2, 2, 2.5, exp_reach<T> * 1.45, x),
    ANYDEV_ROW(expm1, 2, 2.5, exp_reach<T>, x),
    ANYDEV_ROW(log, 1.5, 2, 4, x),
    ANYDEV_ROW(log2, 1.5, 2.5, 4, x),
    ANYDEV_ROW(log10, 1.5, 2.5, 4, x),
    ANYDEV_ROW(log1p, 2, 2, 4, x),
    ANYDEV_ROW(pow, 3, 4, 4, x, y),
    ANYDEV_ROW(rsqrt, 1.5, 1.5, 4, x),
    ANYDEV_ROW(sin, 2, 2.5, 0x1p22, x),
    ANYDEV_ROW(cos, 2, 2.5, 0x1p22, x),
    ANYDEV_ROW(tan, 3.5, 4.5, 0x1p22, x),
    ANYDEV_ROW(asin, 2.5, 2.5, 1, x),
    ANYDEV_ROW(acos, 1.5, 1.5, 1, x),
    ANYDEV_ROW(atan, 2, 2.5, 8, x),
    ANYDEV_ROW(atan2, 2, 2.5, 4, x, y),
    ANYDEV_ROW(sinh, 2, 2.5, exp_reach<T>, x),
    ANYDEV_ROW(cosh, 2.5, 2.5, exp_reach<T>, x),
    ANYDEV_ROW(tanh, 3, 3, 22, x),
    ANYDEV_ROW(erf, 2, 2.5, 7, x),
    ANYDEV_ROW(erfc, 4, 5, 28, x),
};

#undef ANYDEV_ROW

}  // namespace anydev::testing
