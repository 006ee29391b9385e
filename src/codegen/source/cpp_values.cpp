#include "codegen/source/cpp_values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "codegen/source/printer.hpp"
#include "ir/evaluate.hpp"
#include "ir/print.hpp"

namespace anydev::codegen::source {
namespace {

using ir::Op;
using ir::Type;

std::string infix(const std::string& a, Op op, const std::string& b) {
  static const std::map<Op, const char*> signs{{Op::add, "+"},    {Op::sub, "-"},     {Op::mul, "*"}, {Op::div, "/"},
                                               {Op::rem, "%"},    {Op::bit_and, "&"}, {Op::eq, "=="}, {Op::ne, "!="},
                                               {Op::bit_or, "|"}, {Op::bit_xor, "^"}, {Op::lt, "<"},  {Op::le, "<="}};
  return fmt::format("{} {} {}", a, signs.at(op), b);
}

/// The number that a holder stands for.
std::string number(Type type, const std::string& held) {
  return ir::is_signed(type) ? fmt::format("{}({})", ir::to_string(type), held) : held;
}

}  // namespace

// Arguments may view one piece of memory as different types.
const std::string_view CppValues::type_names = R"(typedef unsigned char u8;
typedef unsigned short __attribute__((may_alias)) u16;
typedef unsigned int __attribute__((may_alias)) u32;
typedef unsigned long __attribute__((may_alias)) u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef float f32;
)";

CppValues::CppValues(const ir::Kernel& ssa) : kernel(ssa), uses_(ssa.count_uses()) {}

Type CppValues::bits_of(Type type) {
  const unsigned bytes = ir::byte_size(type);
  return bytes == 1 ? Type::u8 : bytes == 2 ? Type::u16 : bytes == 4 ? Type::u32 : Type::u64;
}

std::string_view CppValues::holder_of(Type type) {
  if (type == Type::boolean) return "bool";
  return ir::to_string(type == Type::f32 || type == Type::f64 ? type : bits_of(type));
}

std::string CppValues::to_bits(Type type, const std::string& value) {
  return type == Type::f32 || type == Type::f64 ? reinterpret(holder_of(bits_of(type)), value) : value;
}

std::string CppValues::from_bits(Type type, const std::string& bits) {
  return type == Type::f32 || type == Type::f64 ? reinterpret(holder_of(type), bits) : bits;
}

std::string CppValues::define(Type type, std::string_view name, std::string_view value) {
  return "const " + declare(type, name, value);
}

std::string CppValues::declare(Type type, std::string_view name, std::string_view initial) {
  return fmt::format("{} {} = {};", holder_of(type), name, initial);
}

std::string CppValues::constant(Type type, std::uint64_t bits) {
  if (type == Type::boolean) return bits != 0 ? "true" : "false";
  if (ir::bit_width(type) < 32) return fmt::format("{}({}u)", holder_of(type), bits);
  return from_bits(type, fmt::format("{}u{}", bits, ir::bit_width(type) == 64 ? "l" : ""));
}

std::string CppValues::arithmetic(const ir::Instruction& it, Type operand_type, std::span<const std::string> operands) {
  if (it.op == Op::select) return select(it, operands);
  if (it.op == Op::bit_cast) return from_bits(it.type, to_bits(operand_type, operands[0]));
  if (it.op == Op::cast) return convert(operand_type, it.type, operands[0]);
  return ir::is_float(operand_type) ? on_floats(it, operand_type, operands)
                                    : on_integers(it.op, operand_type, operands.front(), operands.back());
}

// LLVM takes `x < 0 ? x : 0` for a minimum, which on a GPU can give the other zero.
std::string CppValues::select(const ir::Instruction& it, std::span<const std::string> operands) {
  const auto side = [&](std::size_t i) {
    if (it.operands.empty() || ir::is_half(it.type) || !ir::is_float(it.type)) return operands[i];
    const ir::Instruction& value = kernel[it.operands[i]];
    return value.op == Op::constant && ir::real_value(it.type, value.immediate) == 0 ? hidden(operands[i])
                                                                                     : operands[i];
  };
  return fmt::format("({}) ? {} : {}", operands[0], side(1), side(2));
}

// Fusing is done here because the IR allows it for each instruction, and a compiler for a whole function.
bool CppValues::may_fuse(const ir::Instruction& sum, std::size_t operand) const {
  if (kernel.options.floats == FloatMode::strict || sum.immediate != 0 || sum.operands.empty()) return false;
  const ir::Id product = sum.operands[operand];
  return kernel[product].op == Op::mul && kernel[product].immediate == 0 && uses_[product] == 1;
}

std::string CppValues::on_floats(const ir::Instruction& it, Type type, std::span<const std::string> operands) {
  const std::string& a = operands.front();
  const std::string& b = operands.back();
  for (const std::size_t side : {0, 1}) {
    if ((it.op != Op::add && it.op != Op::sub) || !may_fuse(it, side)) continue;
    const std::vector<ir::Id>& factors = kernel[it.operands[side]].operands;
    std::array terms{name_of_value(factors[0]), name_of_value(factors[1]), operands[1 - side]};
    if (it.op == Op::sub) terms.at(side == 0 ? 2 : 0).insert(0, "-");
    return built_in(Op::fma, type, terms);
  }
  switch (it.op) {
    case Op::neg: return "-" + a;
    case Op::min: return fmt::format("{1} < {0} || {0} != {0} ? {1} : {0}", a, b);
    case Op::max: return fmt::format("{1} > {0} || {0} != {0} ? {1} : {0}", a, b);
    default: return operands.size() == 2 ? infix(a, it.op, b) : built_in(it.op, type, operands);
  }
}

std::string CppValues::on_integers(Op op, Type type, const std::string& a, const std::string& b) {
  const std::string_view holder = holder_of(type);
  const unsigned width = ir::bit_width(type);
  const std::string less = infix(number(type, a), Op::lt, number(type, b));
  const auto count_bits = [&] { return fmt::format("{}({})", holder, built_in(op, bits_of(type), std::array{a})); };
  switch (op) {
    case Op::neg: return "0u - " + a;
    case Op::abs: return ir::is_signed(type) ? fmt::format("{1} < 0 ? 0u - {0} : {0}", a, number(type, a)) : a;
    case Op::bit_not: return (type == Type::boolean ? "!" : "~") + a;
    case Op::popcount: return count_bits();
    case Op::leading_zeros:
    case Op::trailing_zeros: return fmt::format("{} == 0u ? {} : {}", a, constant(type, width), count_bits());
    case Op::div:
    case Op::rem: {
      // The cases that are undefined have the results of dividing by one.
      std::string undefined = b + " == 0u";
      if (ir::is_signed(type))
        undefined += fmt::format(" || ({} == {} && ~{} == 0u)", a, constant(type, ir::smallest(type)), b);
      const std::string divisor = fmt::format("({} ? {} : {})", undefined, constant(type, 1), b);
      return fmt::format("{}({})", holder, infix(number(type, a), op, number(type, divisor)));
    }
    case Op::min: return fmt::format("{} ? {} : {}", less, a, b);
    case Op::max: return fmt::format("{} ? {} : {}", less, b, a);
    case Op::shl: return fmt::format("{} << ({} & {}u)", a, b, width - 1);
    case Op::shr: return fmt::format("{}({} >> ({} & {}u))", holder, number(type, a), b, width - 1);
    case Op::lt:
    case Op::le: return infix(number(type, a), op, number(type, b));
    default: return infix(a, op, b);
  }
}

std::string CppValues::convert(Type from, Type to, const std::string& value) {
  if (from == Type::f16) return f32_from_f16(value);
  if (to == Type::f16) return f16_from_f32(value);
  if (from == Type::bf16) return from_bits(to, fmt::format("u32({}) << 16u", value));
  if (to == Type::bf16) {
    return fmt::format("u16(({0} != {0} ? {1} | 0x400000u : {1} + 0x7fffu + (({1} >> 16u) & 1u)) >> 16u)", value,
                       to_bits(from, value));
  }
  if (ir::is_float(from) && !ir::is_float(to)) return saturate(from, to, value);
  return fmt::format("{}({})", holder_of(to), number(from, value));
}

std::string CppValues::saturate(Type from, Type to, const std::string& value) {
  const double limit = std::ldexp(1.0, static_cast<int>(ir::bit_width(to)) - (ir::is_signed(to) ? 1 : 0));
  const auto real = [&](double bound) { return constant(from, ir::real_bits(from, bound)); };
  return fmt::format("{0} != {0} ? {1} : {0} >= {2} ? {3} : {0} <= {4} ? {5} : {6}({7})", value, constant(to, 0),
                     real(limit), constant(to, ir::largest(to)), real(ir::is_signed(to) ? -limit : 0),
                     constant(to, ir::smallest(to)), holder_of(to), number(to, value));
}

}  // namespace anydev::codegen::source
