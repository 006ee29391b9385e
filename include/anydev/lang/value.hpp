#pragma once

#include <cstdint>
#include <type_traits>

#include <anydev/detail/scalar_types.hpp>
#include <anydev/detail/trace.hpp>
#include <anydev/lang/struct.hpp>

namespace anydev::lang {

template <class T>
class Value;

namespace detail {

template <class A>
concept Traced = requires { typename A::AnydevType; };
template <class A>
concept TracedScalar = Traced<A> && Scalar<typename A::AnydevType>;

template <class A>
struct HostTypeOf : std::type_identity<A> {};
template <Traced A>
struct HostTypeOf<A> : std::type_identity<typename A::AnydevType> {};
/// `float`, for a `float` and for a traced one.
template <class A>
using HostType = HostTypeOf<A>::type;

template <class T, class Host>
Handle literal(Host value, bool may_wrap, Location where) {
  if constexpr (Float<T>) {
    return real_constant(type_of<T>(), static_cast<double>(value), where);
  } else if constexpr (std::is_signed_v<Host>) {
    return integer_constant(type_of<T>(), static_cast<std::uint64_t>(+value), value < 0, may_wrap, where);
  } else {
    return integer_constant(type_of<T>(), value, false, may_wrap, where);
  }
}

template <class T>
constexpr void refuse_assignment() {
  static_assert(never<T>,
                "a value cannot be assigned to: declare a variable, k::Var<T>; to store, write array[i] = x on an "
                "Out, InOut, Shared or Local");
}

/// `from` as a `T`, where nothing is lost by that.
template <class T, class From>
Value<T> convert(const From& from) {
  constexpr bool fits = std::is_convertible_v<const From&, Value<T>>;
  static_assert(fits, "this value has another type, and converting it could change it: write k::cast<T>(x)");
  if constexpr (fits) return from;
}

}  // namespace detail

/// An immutable value that exists when the kernel runs: a scalar, a `Vec`, or a struct declared by `ANYDEV_STRUCT`.
/// This is the form for the last two, which have a `Value` for each field as a member.
template <class T>
class Value : public detail::Fields<T, Value> {
  using Base = detail::Fields<T, Value>;

 public:
  using AnydevType = T;

  /// From a value for each field, in order.
  template <class... Members>
    requires(sizeof...(Members) == detail::FieldIndices<T>::size() &&
             !(std::is_same_v<detail::HostType<Members>, T> || ...))
  Value(const Members&... members) : Base{members...} {}

  /// From a host struct, or from a variable or an element as it is now.
  template <class Whole>
    requires std::is_same_v<detail::HostType<Whole>, T>
  Value(const Whole& whole)
      : Base(detail::make_fields<T, Value>([&](auto i) -> auto& { return detail::field<T, i>(whole); })) {}

  explicit Value(const Base& fields) : Base(fields) {}
  Value(const Value&) = default;
  void operator=(const Value&) { detail::refuse_assignment<T>(); }  // NOLINT(misc-unconventional-assign-operator)
};

template <detail::Scalar T>
class Value<T> {
 public:
  using AnydevType = T;

  /// A constant. An integer that does not fit is an error.
  template <detail::LiteralFor<T> Host>
  Value(Host constant, ir::Location where = ir::Location::here())
      : handle_(detail::literal<T>(constant, false, where)) {}

  /// From a narrower type.
  template <detail::Widens<T> From>
  Value(const Value<From>& from) : handle_(detail::emit(ir::Op::cast, detail::type_of<T>(), {from.handle()})) {}

  /// A copy of a variable is its value at that point.
  Value(const Value& other) : handle_(detail::read(other.handle_)) {}

  // The next five exist for their messages.
  Value() : handle_{} {
    static_assert(detail::never<T>,
                  "a value needs its value at once: for one that is assigned later, declare a k::Var<T>");
  }
  // NOLINTBEGIN(misc-unconventional-assign-operator)
  void operator=(const Value&) { detail::refuse_assignment<T>(); }
  void operator=(const auto&) { detail::refuse_assignment<T>(); }
  // NOLINTEND(misc-unconventional-assign-operator)

  explicit operator bool() const {
    static_assert(detail::never<T>,
                  "a traced value cannot steer a native if, for, while, ?: or std::max - write for (auto _ : "
                  "k::when(condition)), "
                  "for (auto i : k::range(n)), k::break_if(condition), k::select(condition, a, b) or k::max(a, b)");
    return false;
  }
  /// The standard library's maths and streams take this type too, and a conversion to it alone makes nothing ambiguous.
  template <class Host>
    requires std::is_same_v<Host, long double>
  operator Host() const {
    static_assert(detail::never<Host>,
                  "a traced value has no number until the kernel runs: write k::sqrt(x) for std::sqrt(x), and k::print "
                  "for a stream");
    return 0;
  }

  explicit Value(const detail::Handle& handle) : handle_(handle) {}
  const detail::Handle& handle() const { return handle_; }

 private:
  detail::Handle handle_;
};

using Bool = Value<bool>;
using I8 = Value<std::int8_t>;
using I16 = Value<std::int16_t>;
using I32 = Value<std::int32_t>;
using I64 = Value<std::int64_t>;
using U8 = Value<std::uint8_t>;
using U16 = Value<std::uint16_t>;
using U32 = Value<std::uint32_t>;
using U64 = Value<std::uint64_t>;
using F16 = Value<Half>;
using BF16 = Value<BFloat16>;
using F32 = Value<float>;
using F64 = Value<double>;

template <class T>
using Vec2 = Value<Vec<T, 2>>;
template <class T>
using Vec3 = Value<Vec<T, 3>>;
template <class T>
using Vec4 = Value<Vec<T, 4>>;

namespace detail {

/// A `Value<T>` made of `make(field of each whole...)` for every scalar in it.
template <class T>
Value<T> map_leaves(auto make, const auto&... wholes) {
  if constexpr (Scalar<T>) {
    return make(wholes...);
  } else {
    return Value<T>(
        make_fields<T, Value>([&](auto i) { return map_leaves<FieldType<T, i>>(make, field<T, i>(wholes)...); }));
  }
}

}  // namespace detail
}  // namespace anydev::lang
