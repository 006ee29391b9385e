// Records values, variables and control flow. Here the language's full set of types is narrowed to what the IR computes
// with.

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include <anydev/detail/trace.hpp>

#include "ir/evaluate.hpp"
#include "ir/limits.hpp"
#include "ir/message.hpp"
#include "ir/print.hpp"
#include "lang/math/expand.hpp"
#include "lang/tracer.hpp"

namespace anydev::lang::detail {
namespace {

Tracer& tracer_of(const Handle& handle) { return Tracer::current(handle.made_at); }

Handle record(ir::Instruction instruction, const std::vector<Handle>& operands) {
  for (const Handle& operand : operands) instruction.operands.push_back(read(operand).id);
  Tracer& tracer = Tracer::current();
  if (ir::is_warp_operation(instruction.op)) instruction.site = tracer.add_site({tracer.reached(), instruction.op});
  return tracer.append(std::move(instruction));
}

Handle constant(Type type, std::uint64_t bits) {
  return record({.op = Op::constant, .type = type, .immediate = bits}, {});
}

Type computed_as(Type type) {
  if (ir::is_half(type)) return Type::f32;
  return ir::bit_width(type) < 32 ? Type::i32 : type;
}

Handle convert(const Handle& value, Type to) {
  const Type from = type_of(value);
  if (from == to) return read(value);
  if (to == Type::boolean) return emit(Op::ne, to, {value, constant(from, 0)});
  if (from != Type::f32 && to != Type::f32 && (ir::is_half(from) || ir::is_half(to)))
    return convert(convert(value, Type::f32), to);
  return record({Op::cast, to}, {value});
}

/// Records an operation whose operands share a type: in 32 bits if they have fewer, with the result rounded back.
Handle record_widened(ir::Instruction instruction, std::vector<Handle> operands) {
  const Type result = instruction.type;
  const Type wide = computed_as(type_of(operands[0]));
  for (Handle& operand : operands) operand = convert(operand, wide);
  if (!ir::is_comparison(instruction.op)) instruction.type = wide;
  Tracer& tracer = Tracer::current();
  if (instruction.op != Op::math || tracer.options().library_math) {
    if (tracer.inside_math && ir::is_arithmetic(instruction.op) && ir::is_float(wide)) instruction.immediate = 1;
    return convert(record(std::move(instruction), operands), result);
  }
  const bool nested = std::exchange(tracer.inside_math, true);
  const Handle value = expand_math(static_cast<ir::MathFunction>(instruction.immediate), wide, operands);
  tracer.inside_math = nested;
  return convert(value, result);
}

}  // namespace

void reach(Location where) { Tracer::current(where).reach(where); }

Type type_of(const Handle& value) {
  Tracer& tracer = tracer_of(value);
  return tracer.kernel()[tracer.resolve(value)].type;
}

Handle read(const Handle& handle) {
  Tracer& tracer = tracer_of(handle);
  const ir::Instruction& source = tracer.kernel()[tracer.resolve(handle)];
  return source.op == Op::variable ? tracer.append({Op::get, source.type, {handle.id}}) : handle;
}

Handle emit(Op op, Type type, std::initializer_list<Handle> operands, std::uint64_t immediate) {
  const ir::Instruction instruction{.op = op, .type = type, .immediate = immediate};
  const Handle* operand = operands.begin();
  if (op == Op::cast) return convert(*operand, type);
  if (op == Op::shuffle) {
    return convert(record({op, computed_as(type)}, {convert(operand[0], computed_as(type)), operand[1]}), type);
  }
  const bool as_it_is = !ir::is_arithmetic(op) || op == Op::bit_cast || op == Op::select ||
                        (type == Type::boolean && !ir::is_comparison(op));
  return as_it_is ? record(instruction, operands) : record_widened(instruction, operands);
}

Handle emit_warp(Op op, Op combine, const Handle& value) {
  return record_widened({.op = op, .type = type_of(value), .combine = combine}, {value});
}

Handle math(ir::MathFunction function, std::initializer_list<Handle> operands) {
  return emit(Op::math, type_of(*operands.begin()), operands, static_cast<std::uint64_t>(function));
}

Handle integer_constant(Type type, std::uint64_t bits, bool negative, bool may_wrap, Location where) {
  Tracer& tracer = Tracer::current(where);
  const std::uint64_t limit = negative ? ir::all_ones(type) >> 1U : may_wrap ? ir::all_ones(type) : ir::largest(type);
  if ((negative ? ~bits : bits) > limit || (negative && !may_wrap && !ir::is_signed(type))) {
    tracer.fail(fmt::format("the constant {}{} does not fit in {}", negative ? "-" : "", negative ? 0 - bits : bits,
                            ir::to_string(type)),
                "convert the other operand with k::cast<T>(x)");
  }
  return constant(type, bits & ir::all_ones(type));
}

Handle real_constant(Type type, double value, Location where) {
  Tracer& tracer = Tracer::current(where);
  const std::uint64_t bits = ir::real_bits(type, value);
  if (std::isfinite(value) && !std::isfinite(ir::real_value(type, bits))) {
    tracer.fail(fmt::format("the constant {} does not fit in {}", value, ir::to_string(type)),
                "convert the other operand with k::cast<T>(x)");
  }
  return constant(type, bits);
}

Handle declare_variable(const Handle& initial) { return record({Op::variable, type_of(initial)}, {initial}); }

void assign(const Handle& variable, const Handle& value) {
  Tracer& tracer = tracer_of(variable);
  tracer.append({.op = Op::set, .operands = {tracer.resolve(variable), read(value).id}});
}

void print(std::string_view format, std::initializer_list<Handle> values, Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  tracer.count_print();
  if (format.size() > ir::longest_format)
    tracer.fail(fmt::format("a format has more than {} bytes", ir::longest_format), "print it as several lines");
  if (!ir::has_short_fields(format)) {
    tracer.fail(fmt::format("the format {:?} could make a line of any length", format),
                fmt::format("write out each width and precision, in at most {} digits", ir::most_format_digits));
  }
  ir::Message message{std::string(format), {}};
  for (const Handle& value : values) message.types.push_back(type_of(value));
  try {
    ir::render(message, std::vector<std::uint64_t>(values.size()));
  } catch (const fmt::format_error& error) {
    tracer.fail(fmt::format("the format {:?} does not fit its values: {}", format, error.what()),
                "give one {} for each");
  }
  if (!tracer.options().prints) return;
  record({.op = Op::print, .immediate = tracer.kernel().messages.size()}, values);
  tracer.kernel().messages.push_back(std::move(message));
}

Handle open_region(Op op, std::initializer_list<Handle> operands, Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  ir::Instruction opener{op, op == Op::for_range ? type_of(*operands.begin()) : Type::none};
  for (const Handle& operand : operands) opener.operands.push_back(read(operand).id);
  return tracer.open_region(std::move(opener), where);
}

void close_region() { Tracer::current().close_region(); }

void abandon_region(Location where) noexcept {
  if (Tracer* tracer = Tracer::active()) tracer->abandon_region(where);
}

void jump(Op op, const Handle& condition, Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  const ir::Id loop = op == Op::exit_if ? ir::no_id : tracer.innermost_loop();
  if (op != Op::exit_if && loop == ir::no_id) {
    tracer.fail("k::break_if or k::continue_if is outside any traced loop",
                "they belong in the body of k::range or k::loop");
  }
  record({.op = op, .link = loop}, {condition});
}

}  // namespace anydev::lang::detail
