#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <anydev/detail/scalar_types.hpp>
#include <anydev/vec.hpp>

/// Lets kernels use a plain struct: `ANYDEV_STRUCT(Particle, position, mass);` at global scope, naming every field.
/// Fields are scalars, `Vec`s or other such structs. `Value`, `Var` and array elements then have the same members.
#define ANYDEV_STRUCT(Struct, ...) ANYDEV_DETAIL_STRUCT(, (Struct), __VA_ARGS__)

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define ANYDEV_DETAIL_STRUCT(Parameter, Struct, ...)                                                \
  template <template <class> class As ANYDEV_DETAIL_AFTER_COMMA(Parameter)>                         \
  struct anydev::lang::detail::Fields<ANYDEV_DETAIL_BARE Struct, As> {                              \
    using AnydevHost = ANYDEV_DETAIL_BARE Struct;                                                   \
    ANYDEV_DETAIL_EACH(ANYDEV_DETAIL_MEMBER, __VA_ARGS__)                                           \
    static auto anydev_tie(auto& anydev_whole) {                                                    \
      if constexpr (std::is_same_v<decltype(anydev_whole), AnydevHost&>) {                          \
        [[maybe_unused]] auto& [__VA_ARGS__] = anydev_whole; /* An error: a field is missing. */    \
      }                                                                                             \
      return std::tuple_cat(ANYDEV_DETAIL_EACH(ANYDEV_DETAIL_TIE, __VA_ARGS__) std::tuple<>());     \
    }                                                                                               \
  }
#define ANYDEV_DETAIL_MEMBER(name) As<decltype(AnydevHost::name)> name;
#define ANYDEV_DETAIL_TIE(name) std::tie(anydev_whole.name),
#define ANYDEV_DETAIL_BARE(...) __VA_ARGS__
#define ANYDEV_DETAIL_AFTER_COMMA(...) __VA_OPT__(, __VA_ARGS__)
// Each rescan by the preprocessor applies the macro to one more name.
#define ANYDEV_DETAIL_EACH(macro, ...) \
  ANYDEV_DETAIL_SCAN_16(ANYDEV_DETAIL_SCAN_16(ANYDEV_DETAIL_SCAN_16(ANYDEV_DETAIL_STEP(macro, __VA_ARGS__, ))))
#define ANYDEV_DETAIL_STEP(macro, name, ...) \
  macro(name) __VA_OPT__(ANYDEV_DETAIL_NEXT ANYDEV_DETAIL_CALL (macro, __VA_ARGS__))
#define ANYDEV_DETAIL_NEXT() ANYDEV_DETAIL_STEP
#define ANYDEV_DETAIL_CALL ()
#define ANYDEV_DETAIL_SCAN_16(...) \
  ANYDEV_DETAIL_SCAN_4(ANYDEV_DETAIL_SCAN_4(ANYDEV_DETAIL_SCAN_4(ANYDEV_DETAIL_SCAN_4(__VA_ARGS__))))
#define ANYDEV_DETAIL_SCAN_4(...) \
  ANYDEV_DETAIL_SCAN(ANYDEV_DETAIL_SCAN(ANYDEV_DETAIL_SCAN(ANYDEV_DETAIL_SCAN(__VA_ARGS__))))
#define ANYDEV_DETAIL_SCAN(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

namespace anydev::lang::detail {

/// The members of `Struct`, each wrapped as `As<its type>`.
template <class Struct, template <class> class As>
struct Fields {
  static_assert(never<Struct>, "kernels do not know this type: declare it with ANYDEV_STRUCT(Type, fields...)");
};

template <class T>
using Plain = T;

template <class Struct>
using FieldTuple = decltype(Fields<Struct, Plain>::anydev_tie(std::declval<Struct&>()));
template <class Struct, std::size_t Index>
using FieldType = std::remove_reference_t<std::tuple_element_t<Index, FieldTuple<Struct>>>;
template <class Struct>
using FieldIndices = std::make_index_sequence<std::tuple_size_v<FieldTuple<Struct>>>;

/// A field of a `Struct`, or of its traced value, variable or element.
template <class Struct, std::size_t Index>
auto& field(auto& whole) {
  return std::get<Index>(Fields<Struct, Plain>::anydev_tie(whole));
}

template <class Struct, std::size_t Index>
std::uint32_t field_offset() {
  const Struct sample{};
  return static_cast<std::uint32_t>(reinterpret_cast<const char*>(&field<Struct, Index>(sample)) -
                                    reinterpret_cast<const char*>(&sample));
}

/// Calls `visit(index)` for each field in order, with the index as a type.
template <class Struct>
void for_each_field(auto visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (visit(std::integral_constant<std::size_t, Index>()), ...);
  }(FieldIndices<Struct>());
}

/// Makes each field, in order, from `make(index)`.
template <class Struct, template <class> class As>
Fields<Struct, As> make_fields(auto make) {
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return Fields<Struct, As>{As<FieldType<Struct, Index>>(make(std::integral_constant<std::size_t, Index>()))...};
  }(FieldIndices<Struct>());
}

/// Calls `visit(type)` for each scalar in a `T`, however deeply it is nested.
template <class T>
void for_each_leaf(auto visit) {
  if constexpr (Scalar<T>) {
    visit(type_of<T>());
  } else {
    for_each_field<T>([&](auto index) { for_each_leaf<FieldType<T, index>>(visit); });
  }
}

}  // namespace anydev::lang::detail

ANYDEV_DETAIL_STRUCT(class T, (anydev::Vec<T, 2>), x, y);
ANYDEV_DETAIL_STRUCT(class T, (anydev::Vec<T, 3>), x, y, z);
ANYDEV_DETAIL_STRUCT(class T, (anydev::Vec<T, 4>), x, y, z, w);
