#pragma once

// Which C++ types are scalars of the language, and how they mix.

#include <cstdint>
#include <type_traits>

#include <anydev/detail/ops.hpp>
#include <anydev/half.hpp>

namespace anydev::lang::detail {

template <class...>
inline constexpr bool never = false;

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;
template <class T>
concept HalfFloat = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;
template <class T>
concept Float = std::is_same_v<T, float> || std::is_same_v<T, double> || HalfFloat<T>;
template <class T>
concept Scalar = Integer<T> || Float<T> || std::is_same_v<T, bool>;

template <Scalar T>
constexpr ir::Type type_of() {
  using enum ir::Type;
  if constexpr (std::is_same_v<T, bool>) return boolean;
  if constexpr (std::is_same_v<T, Half>) return f16;
  if constexpr (std::is_same_v<T, BFloat16>) return bf16;
  if constexpr (Float<T>) return sizeof(T) == 4 ? f32 : f64;
  if constexpr (std::is_signed_v<T>) return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
  return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
}

// NOLINTBEGIN(misc-redundant-expression): the two types may be one.

/// Whether `To` holds every value of `From`.
template <class From, class To>
inline constexpr bool widens = false;
template <Scalar From, Scalar To>
inline constexpr bool widens<From, To> =
    type_of<From>() == type_of<To>() ||
    (sizeof(From) < sizeof(To) && !std::is_same_v<From, bool> &&
     (Float<To> || (Integer<From> && (std::is_signed_v<To> || std::is_unsigned_v<From>))));

/// Whether a host value of type `From` may stand for a `To`. An integer's range is checked when it is traced.
template <class From, class To>
inline constexpr bool is_literal_for = (Integer<From> && (Integer<To> || Float<To>)) ||
                                       ((Float<From> || std::is_same_v<From, long double>) && Float<To>) ||
                                       (std::is_same_v<From, bool> && std::is_same_v<To, bool>);

// NOLINTEND(misc-redundant-expression)

// Through the two constants, since a compiler explains each clause of a concept that fails.
template <class From, class To>
concept Widens = widens<From, To>;
template <class From, class To>
concept LiteralFor = is_literal_for<From, To>;

/// As in C++, arithmetic on 8- and 16-bit integers gives an int.
template <class T>
using Promoted = std::conditional_t<Integer<T> && (sizeof(T) < 4), std::int32_t, T>;

}  // namespace anydev::lang::detail
