#pragma once

// The usual maths, for floating-point scalars and vectors. docs/maths.md has each function's error bound.

#include <tuple>

#include <anydev/lang/arithmetic.hpp>

namespace anydev::lang {
namespace detail {

template <ir::MathFunction Function>
struct Math {
  template <class A, class... B>
  auto operator()(const A& a, const B&... b) const {
    using T = Common<A, std::tuple_element_t<sizeof...(B), std::tuple<A, B...>>>;
    static_assert(Float<T>, "this function needs a floating-point value: write k::cast<float>(x)");
    return Value<T>(math(Function, {operand<T>(a), operand<T>(b)...}));
  }
};

}  // namespace detail

// clang-format off
#define ANYDEV_DETAIL_MATH(name, arity)                                               \
  template <class... A> requires(sizeof...(A) == (arity) && detail::Operands<A...>)   \
  auto name(const A&... a) { return detail::spread(detail::Math<ir::MathFunction::name>(), a...); }
// clang-format on

ANYDEV_DETAIL_MATH(exp, 1)
ANYDEV_DETAIL_MATH(exp2, 1)
ANYDEV_DETAIL_MATH(expm1, 1)
ANYDEV_DETAIL_MATH(log, 1)
ANYDEV_DETAIL_MATH(log2, 1)
ANYDEV_DETAIL_MATH(log10, 1)
ANYDEV_DETAIL_MATH(log1p, 1)
ANYDEV_DETAIL_MATH(pow, 2)
ANYDEV_DETAIL_MATH(rsqrt, 1)
ANYDEV_DETAIL_MATH(sin, 1)
ANYDEV_DETAIL_MATH(cos, 1)
ANYDEV_DETAIL_MATH(tan, 1)
ANYDEV_DETAIL_MATH(asin, 1)
ANYDEV_DETAIL_MATH(acos, 1)
ANYDEV_DETAIL_MATH(atan, 1)
ANYDEV_DETAIL_MATH(atan2, 2)
ANYDEV_DETAIL_MATH(sinh, 1)
ANYDEV_DETAIL_MATH(cosh, 1)
ANYDEV_DETAIL_MATH(tanh, 1)
ANYDEV_DETAIL_MATH(erf, 1)
ANYDEV_DETAIL_MATH(erfc, 1)

#undef ANYDEV_DETAIL_MATH

}  // namespace anydev::lang
