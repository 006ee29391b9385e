#pragma once

// Traced values whose type is chosen while tracing.

#include <algorithm>
#include <cstdint>

#include <anydev/lang.hpp>

#include "ir/kernel.hpp"

namespace anydev::testing::random {

namespace trace = lang::detail;
using ir::Op;
using ir::Type;

/// The threads that are sure to agree on a value, or on a path.
enum class Agreement { none, warp, block };

struct Term {
  trace::Handle handle;
  Type type;
  Agreement agreement;
};

template <class T>
Term term(const lang::Value<T>& value, Agreement agreement) {
  return {value.handle(), trace::type_of<T>(), agreement};
}

template <class... Terms>
Term apply(Op op, Type type, const Terms&... operands) {
  return {trace::emit(op, type, {operands.handle...}), type, std::min({operands.agreement...})};
}

inline Term constant(Type type, std::uint64_t bits) {
  return {trace::emit(Op::constant, type, {}, bits & ir::all_ones(type)), type, Agreement::block};
}

inline Term cast(const Term& from, Type to) { return apply(Op::cast, to, from); }

/// `b` is converted to the type of `a`.
inline Term binary(Op op, const Term& a, const Term& b) {
  return apply(op, ir::is_comparison(op) ? Type::boolean : a.type, a, cast(b, a.type));
}
inline Term binary(Op op, const Term& a, std::uint64_t bits) { return binary(op, a, constant(a.type, bits)); }

Term operator+(const Term& a, const auto& b) { return binary(Op::add, a, b); }
Term operator-(const Term& a, const auto& b) { return binary(Op::sub, a, b); }
Term operator*(const Term& a, const auto& b) { return binary(Op::mul, a, b); }
Term operator&(const Term& a, const auto& b) { return binary(Op::bit_and, a, b); }
Term operator^(const Term& a, const auto& b) { return binary(Op::bit_xor, a, b); }
Term operator<(const Term& a, const auto& b) { return binary(Op::lt, a, b); }

inline Term select(const Term& condition, const Term& a, const Term& b) {
  return apply(Op::select, a.type, condition, a, cast(b, a.type));
}

/// For a value whose bits are about to be seen: the language leaves a NaN's open.
inline Term without_nan(const Term& x) {
  return ir::is_float(x.type) ? select(binary(Op::ne, x, x), constant(x.type, 1), x) : x;
}

/// For the result of a min or a max, which may be either of two zeros.
inline Term without_negative_zero(const Term& x) { return ir::is_float(x.type) ? x + 0 : x; }

inline Term bits_of(const Term& x) {
  if (!ir::is_float(x.type)) return x;
  const unsigned width = ir::bit_width(x.type);
  return apply(Op::bit_cast, width == 16 ? Type::u16 : width == 32 ? Type::u32 : Type::u64, without_nan(x));
}

inline lang::Bool as_bool(const Term& condition) { return lang::Bool(condition.handle); }

}  // namespace anydev::testing::random
