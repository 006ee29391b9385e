#pragma once

// How the operands of one operation come to have one type, and how it spreads over vectors.

#include <algorithm>
#include <type_traits>

#include <anydev/lang/value.hpp>

namespace anydev::lang::detail {

template <class T>
inline constexpr int width = Scalar<T> ? 1 : 0;
template <class T, int N>
inline constexpr int width<Vec<T, N>> = N;

/// Scalars or vectors, of which at least one is traced.
template <class... A>
concept Operands = (Traced<A> || ...) && ((width<HostType<A>> > 0) && ...);

template <class A, class B>
constexpr auto common_of() {
  using X = HostType<A>;
  using Y = HostType<B>;
  if constexpr (!Traced<A> && Traced<B>) {
    return common_of<B, A>();
  } else if constexpr (Traced<A> && !Traced<B>) {
    // The host operand takes the traced one's type, so `x * 0.5` stays f32; but `i * 4096ULL` is 64-bit, as in C++.
    static_assert(LiteralFor<Y, X>, "an integer or Bool cannot be mixed with this constant: write k::cast<T>(x)");
    if constexpr (Integer<X> && Integer<Y> && sizeof(X) < 8 && sizeof(Y) == 8) {
      return std::conditional_t<std::is_signed_v<X> || std::is_signed_v<Y>, std::int64_t, std::uint64_t>();
    } else {
      return X();
    }
  } else if constexpr (!Traced<A>) {
    return std::common_type_t<X, Y>();
  } else if constexpr (Widens<Y, X>) {
    return X();
  } else if constexpr (Widens<X, Y>) {
    return Y();
  } else if constexpr (Integer<X> && Integer<Y> && sizeof(X) < 4 && sizeof(Y) < 4) {
    return std::int32_t();
  } else {
    static_assert(HalfFloat<X> && HalfFloat<Y>, "neither operand's type holds the other: write k::cast<T>(x)");
    return float();
  }
}

template <class A, class B>
using Common = decltype(common_of<A, B>());

template <class T, class A>
Handle operand(const A& value, bool may_wrap = false) {
  if constexpr (Traced<A>) {
    return emit(Op::cast, type_of<T>(), {value.handle()});
  } else {
    return literal<T>(value, may_wrap, {});
  }
}

template <std::size_t Index, class A>
auto& component(const A& operand) {
  if constexpr (width<HostType<A>> == 1) {
    return operand;
  } else {
    return field<HostType<A>, Index>(operand);
  }
}

/// `scalar(operands...)`, for each component if any operand is a vector.
template <class... A>
auto spread(auto scalar, const A&... operands) {
  constexpr int count = std::max({width<HostType<A>>...});
  if constexpr (count == 1) {
    return scalar(operands...);
  } else {
    static_assert(((width<HostType<A>> == 1 || width<HostType<A>> == count) && ...), "the vectors' lengths differ");
    const auto at = [&]<class I>(I) { return scalar(component<I::value>(operands)...); };
    using Result = Vec<HostType<decltype(at(std::integral_constant<std::size_t, 0>()))>, count>;
    return Value<Result>(make_fields<Result, Value>(at));
  }
}

template <Op Kind>
struct Binary {
  static constexpr bool compares = Kind >= Op::eq && Kind <= Op::le;
  static constexpr bool bitwise = Kind >= Op::bit_and && Kind <= Op::bit_xor;
  static constexpr bool keeps_width = bitwise || Kind == Op::min || Kind == Op::max;
  static constexpr bool may_wrap = bitwise || (Kind >= Op::add && Kind <= Op::mul);

  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    using T = std::conditional_t<keeps_width, Common<A, B>, Promoted<Common<A, B>>>;
    static_assert(!Float<T> || (!bitwise && Kind != Op::rem), "this operator needs integers");
    static_assert(!std::is_same_v<T, bool> || bitwise || Kind == Op::eq || Kind == Op::ne,
                  "Bool has no arithmetic: write k::cast<T>(x)");
    using Result = std::conditional_t<compares, bool, T>;
    return Value<Result>(emit(Kind, type_of<Result>(), {operand<T>(a, may_wrap), operand<T>(b, may_wrap)}));
  }
};

template <Op Kind>
struct Shift {
  template <class A, class B>
  auto operator()(const A& a, const B& count) const {
    using T = Promoted<HostType<A>>;
    static_assert(Integer<T> && Integer<HostType<B>>, "a shift needs integers");
    return Value<T>(emit(Kind, type_of<T>(), {operand<T>(a), operand<T>(count)}));
  }
};

template <Op Kind>
struct Unary {
  template <class A>
  auto operator()(const A& a) const {
    using T = Promoted<HostType<A>>;
    if constexpr (Kind == Op::neg || Kind == Op::abs) {
      static_assert(!std::is_same_v<T, bool>, "Bool has no arithmetic: write k::cast<T>(x)");
    } else if constexpr (Kind == Op::bit_not) {
      static_assert(!Float<T>, "this operator needs an integer");
    } else if constexpr (Kind >= Op::popcount) {
      static_assert(Integer<T> && sizeof(HostType<A>) >= 4, "counting bits needs a 32- or 64-bit integer");
    } else {
      static_assert(Float<T>, "this function needs a floating-point value: write k::cast<float>(x)");
    }
    return Value<T>(emit(Kind, type_of<T>(), {operand<T>(a)}));
  }
};

}  // namespace anydev::lang::detail
