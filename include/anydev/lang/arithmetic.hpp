#pragma once

// Operators and the exact functions. All work on scalars and, component by component, on vectors; a scalar beside a
// vector stands for each component. Integers wrap, a shift's count is taken modulo the width, x / 0 is x, and
// x % 0 is 0.

#include <utility>

#include <anydev/detail/operands.hpp>

namespace anydev::lang {

/// Converts as `static_cast` does, except that a float too large for an integer type gives its nearest value, and NaN
/// gives 0. Conversions to and from `Half` and `BFloat16` go through f32.
template <detail::Scalar To, detail::Operands A>
auto cast(const A& from) {
  return detail::spread([](const auto& x) { return Value<To>(detail::operand<To>(x)); }, from);
}

/// The same bits as another type of that size.
template <detail::Scalar To, detail::Operands A>
auto bit_cast(const A& from) {
  return detail::spread(
      []<class X>(const X& x) {
        using From = detail::HostType<X>;
        static_assert(sizeof(To) == sizeof(From) && !std::is_same_v<To, bool> && !std::is_same_v<From, bool>,
                      "bit_cast needs two number types of one size");
        return Value<To>(detail::emit(ir::Op::bit_cast, detail::type_of<To>(), {x.handle()}));
      },
      from);
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators.
#define ANYDEV_DETAIL_UNARY(name, op)   \
  template <detail::Operands A>         \
  auto name(const A& a) { return detail::spread(detail::Unary<ir::Op::op>(), a); }
#define ANYDEV_DETAIL_BINARY(name, Rule, op, first, second)    \
  template <class A, class B> requires detail::Operands<A, B>  \
  auto name(const A& a, const B& b) { return detail::spread(detail::Rule<ir::Op::op>(), first, second); }
#define ANYDEV_DETAIL_ARITHMETIC(symbol, Rule, op)                                \
  ANYDEV_DETAIL_BINARY(operator symbol, Rule, op, a, b)                           \
  template <class A, class B> requires detail::Updates<std::remove_cvref_t<A>, B> \
  void operator symbol##=(A&& target, const B& b) {                               \
    const auto result = target symbol b;                                          \
    detail::update(std::forward<A>(target), result);                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

namespace detail {

template <class Target, class Operand>
concept Updates = Traced<Target> || (Scalar<Target> && Traced<Operand>);

/// As in C++, `byte += 1` narrows the promoted result again.
template <class Target, class Result>
void update(Target&& target, const Result& result) {
  using T = HostType<std::remove_cvref_t<Target>>;
  if constexpr (!Traced<std::remove_cvref_t<Target>>) {
    static_assert(never<T>, "a host variable cannot hold a traced value: declare it as a k::Var<T>");
  } else if constexpr (Integer<T> && sizeof(T) < 4 && Integer<HostType<Result>>) {
    std::forward<Target>(target) = cast<T>(result);
  } else {
    std::forward<Target>(target) = result;
  }
}

}  // namespace detail

ANYDEV_DETAIL_ARITHMETIC(+, Binary, add)
ANYDEV_DETAIL_ARITHMETIC(-, Binary, sub)
ANYDEV_DETAIL_ARITHMETIC(*, Binary, mul)
ANYDEV_DETAIL_ARITHMETIC(/, Binary, div)
ANYDEV_DETAIL_ARITHMETIC(%, Binary, rem)
ANYDEV_DETAIL_ARITHMETIC(&, Binary, bit_and)
ANYDEV_DETAIL_ARITHMETIC(|, Binary, bit_or)
ANYDEV_DETAIL_ARITHMETIC(^, Binary, bit_xor)
ANYDEV_DETAIL_ARITHMETIC(<<, Shift, shl)
ANYDEV_DETAIL_ARITHMETIC(>>, Shift, shr)

ANYDEV_DETAIL_BINARY(operator==, Binary, eq, a, b)
ANYDEV_DETAIL_BINARY(operator!=, Binary, ne, a, b)
ANYDEV_DETAIL_BINARY(operator<, Binary, lt, a, b)
ANYDEV_DETAIL_BINARY(operator<=, Binary, le, a, b)
ANYDEV_DETAIL_BINARY(operator>, Binary, lt, b, a)
ANYDEV_DETAIL_BINARY(operator>=, Binary, le, b, a)

ANYDEV_DETAIL_UNARY(operator-, neg)
ANYDEV_DETAIL_UNARY(operator~, bit_not)

/// The lesser or the greater. A NaN loses to a number; of two zeros, either may be given.
ANYDEV_DETAIL_BINARY(min, Binary, min, a, b)
ANYDEV_DETAIL_BINARY(max, Binary, max, a, b)

ANYDEV_DETAIL_UNARY(abs, abs)
ANYDEV_DETAIL_UNARY(sqrt, sqrt)
ANYDEV_DETAIL_UNARY(floor, floor)
ANYDEV_DETAIL_UNARY(ceil, ceil)
ANYDEV_DETAIL_UNARY(trunc, trunc)
/// The nearest whole number, ties to even.
ANYDEV_DETAIL_UNARY(rint, rint)
ANYDEV_DETAIL_UNARY(popcount, popcount)
ANYDEV_DETAIL_UNARY(leading_zeros, leading_zeros)
ANYDEV_DETAIL_UNARY(trailing_zeros, trailing_zeros)

#undef ANYDEV_DETAIL_ARITHMETIC
#undef ANYDEV_DETAIL_BINARY
#undef ANYDEV_DETAIL_UNARY

template <detail::Operands A>
auto operator!(const A& a) {
  return ~cast<bool>(a);
}

template <class A>
  requires detail::Traced<std::remove_cvref_t<A>>
void operator++(A&& target) {
  std::forward<A>(target) += 1;
}

template <class A>
  requires detail::Traced<std::remove_cvref_t<A>>
void operator--(A&& target) {
  std::forward<A>(target) -= 1;
}

/// These give the value from before.
template <class A>
  requires detail::TracedScalar<std::remove_cvref_t<A>>
auto operator++(A&& target, int) {
  const Value<detail::HostType<std::remove_cvref_t<A>>> before = target;
  std::forward<A>(target) += 1;
  return before;
}
template <class A>
  requires detail::TracedScalar<std::remove_cvref_t<A>>
auto operator--(A&& target, int) {
  const Value<detail::HostType<std::remove_cvref_t<A>>> before = target;
  std::forward<A>(target) -= 1;
  return before;
}

template <class A, class B>
  requires detail::Operands<A, B>
Bool operator&&(const A&, const B&) {
  static_assert(detail::never<A>, "&& cannot skip a traced operand: write a & b, or nest k::when if b needs a's guard");
  return false;
}

template <class A, class B>
  requires detail::Operands<A, B>
Bool operator||(const A&, const B&) {
  static_assert(detail::never<A>, "|| cannot skip a traced operand: write a | b, or use k::when if b needs a's guard");
  return false;
}

/// `condition ? a : b`, with both sides worked out: a load on either side must be in range. Also for structs.
template <detail::Operands Condition, class A, class B>
auto select(const Condition& condition, const A& a, const B& b) {
  const auto choose = []<class X, class Y>(const Bool& which, const X& x, const Y& y) {
    using T = detail::Common<X, Y>;
    static_assert(detail::Traced<X> || detail::Traced<Y> || !std::is_same_v<T, double>,
                  "nothing here says which precision is meant: write 0.5F, or k::F64(0.5)");
    return Value<T>(detail::emit(ir::Op::select, detail::type_of<T>(),
                                 {which.handle(), detail::operand<T>(x), detail::operand<T>(y)}));
  };
  if constexpr (detail::Operands<Condition, A, B>) {
    return detail::spread(choose, condition, a, b);
  } else {
    return detail::map_leaves<detail::HostType<A>>([&](auto& x, auto& y) { return choose(condition, x, y); }, a, b);
  }
}

/// `a * b + c`, rounded once on a device that has the instruction, whatever the kernel's `FloatMode`.
template <class A, class B, class C>
  requires detail::Operands<A, B, C>
auto fma(const A& a, const B& b, const C& c) {
  return detail::spread(
      []<class X, class Y, class Z>(const X& x, const Y& y, const Z& z) {
        using Product = std::conditional_t<detail::Traced<X> || detail::Traced<Y>, Value<detail::Common<X, Y>>, X>;
        using T = detail::Common<Product, Z>;
        static_assert(detail::Float<T>, "fma needs floating-point values");
        return Value<T>(detail::emit(ir::Op::fma, detail::type_of<T>(),
                                     {detail::operand<T>(x), detail::operand<T>(y), detail::operand<T>(z)}));
      },
      a, b, c);
}

template <detail::Operands A>
auto is_nan(const A& x) {
  return x != x;  // NOLINT(misc-redundant-expression): only a NaN differs from itself.
}

template <detail::Operands A>
auto clamp(const A& x, const auto& low, const auto& high) {
  return lang::min(lang::max(x, low), high);
}

template <class A, class B>
  requires detail::Operands<A, B>
auto dot(const A& a, const B& b) {
  const auto products = a * b;
  constexpr int count = detail::width<detail::HostType<std::remove_const_t<decltype(products)>>>;
  static_assert(count > 1, "dot needs vectors");
  if constexpr (count == 2) return products.x + products.y;
  if constexpr (count == 3) return products.x + products.y + products.z;
  if constexpr (count == 4) return products.x + products.y + products.z + products.w;
}

}  // namespace anydev::lang
