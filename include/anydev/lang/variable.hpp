#pragma once

#include <anydev/lang/value.hpp>

namespace anydev::lang {

// NOLINTBEGIN(misc-unconventional-assign-operator): an assignment is a statement of the kernel, and has no result.

/// A variable of one thread; zero unless given a value. Unlike a `Value`, it carries what a branch or a loop assigns.
/// A copy is a new variable, as in C++. This is the form for vectors and structs, whose members are variables.
template <class T>
class Var : public detail::Fields<T, Var> {
 public:
  using AnydevType = T;

  Var() = default;
  Var(const Var&) = default;

  template <class... From>
    requires std::is_constructible_v<Value<T>, const From&...>
  Var(const From&... from) : detail::Fields<T, Var>(hold(Value<T>(from...))) {}

  void operator=(const Var& other) { *this = Value<T>(other); }

  template <class From = Value<T>>
  void operator=(const From& from) {
    const Value<T> value = detail::convert<T>(from);
    detail::for_each_field<T>([&](auto i) { detail::field<T, i>(*this) = detail::field<T, i>(value); });
  }

 private:
  static detail::Fields<T, Var> hold(const Value<T>& value) {
    return detail::make_fields<T, Var>([&](auto i) -> auto& { return detail::field<T, i>(value); });
  }
};

template <detail::Scalar T>
class Var<T> : public Value<T> {
 public:
  Var() : Var(T{}) {}
  Var(const Var& other) : Value<T>(detail::declare_variable(other.handle())) {}

  template <class From>
    requires detail::Scalar<detail::HostType<From>>
  Var(const From& initial) : Value<T>(detail::declare_variable(detail::convert<T>(initial).handle())) {}

  void operator=(const Var& other) { detail::assign(this->handle(), other.handle()); }
  void operator=(const auto& value) { detail::assign(this->handle(), detail::convert<T>(value).handle()); }
};

// NOLINTEND(misc-unconventional-assign-operator)

template <class From>
Var(const From&) -> Var<detail::HostType<From>>;

}  // namespace anydev::lang
