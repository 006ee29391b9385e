#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/evaluate.hpp"

namespace anydev::ir {
namespace {

constexpr int most_parts_of_a_condition = 256;

/// Not float min and max, which give the first of two zeros.
bool commutes(const Instruction& it) {
  return it.op == Op::add || it.op == Op::mul || it.op == Op::eq || it.op == Op::ne ||
         (it.op >= Op::bit_and && it.op <= Op::bit_xor) ||
         ((it.op == Op::min || it.op == Op::max) && !is_float(it.type));
}

}  // namespace

Id Builder::add(Instruction instruction) {
  if (is_pure(instruction.op)) return add_pure(std::move(instruction));
  if (is_access(instruction.op)) {
    instruction.in_range = interval(instruction.operands[0]).high < kernel_.memories[instruction.memory].count;
  }
  if (instruction.op == Op::end) end_region(instruction.link);
  if (int parts_left = most_parts_of_a_condition; instruction.op == Op::leave)
    assume(instruction.operands[0], false, parts_left);
  const Interval any = Interval::any(instruction.type);
  return append(std::move(instruction), any);
}

void Builder::end_region(Id opener) {
  for (; !history_.empty() && history_.back()->second > opener; history_.pop_back()) known_.erase(history_.back());
  for (; !narrowings_.empty() && narrowings_.back().since > opener; narrowings_.pop_back()) {
    intervals_[narrowings_.back().value] = narrowings_.back().before;
  }
}

void Builder::assume(Id condition, bool holds, int& parts_left) {
  if (--parts_left < 0) return;
  const Instruction& it = kernel_[condition];
  if (it.op == Op::bit_not) return assume(it.operands[0], !holds, parts_left);
  if (it.op == (holds ? Op::bit_and : Op::bit_or)) {
    for (const Id operand : it.operands) assume(operand, holds, parts_left);
    return;
  }
  if (it.op != Op::lt && it.op != Op::le) return;
  const Id lesser = it.operands[holds ? 0 : 1];
  const Id greater = it.operands[holds ? 1 : 0];
  const Interval a = interval(lesser);
  const Interval b = interval(greater);
  const std::uint64_t gap = (it.op == Op::lt) == holds ? 1 : 0;
  const Type compared = type(lesser);
  // If it cannot hold, no thread goes on, and any interval will do.
  if (is_float(compared) || !a.is_natural(compared) || !b.is_natural(compared) || b.high < gap ||
      a.low > b.high - gap || lesser == greater)
    return;
  narrowings_.push_back(
      {kernel_.size(), lesser, std::exchange(intervals_[lesser], {a.low, std::min(a.high, b.high - gap)})});
  narrowings_.push_back(
      {kernel_.size(), greater, std::exchange(intervals_[greater], {std::max(b.low, a.low + gap), b.high})});
}

Id Builder::constant(Type type, std::uint64_t bits) {
  return add_pure({.op = Op::constant, .type = type, .immediate = bits & all_ones(type)});
}

Id Builder::add_phi(Id owner, Type type, std::vector<Id> operands, Interval interval) {
  return append({.op = Op::phi, .type = type, .operands = std::move(operands), .link = owner}, interval);
}

std::optional<std::uint64_t> Builder::constant_bits(Id id) const {
  return kernel_[id].op == Op::constant ? std::optional(kernel_[id].immediate) : std::nullopt;
}

Id Builder::append(Instruction instruction, Interval interval) {
  kernel_.code.push_back(std::move(instruction));
  intervals_.push_back(interval);
  return kernel_.size() - 1;
}

Id Builder::add_pure(Instruction instruction) {
  std::vector<Id>& operands = instruction.operands;
  if (commutes(instruction) && constant_bits(operands[0])) std::swap(operands[0], operands[1]);
  if (is_arithmetic(instruction.op)) {
    if (const Id simpler = simplify(instruction); simpler != no_id) return simpler;
  }
  const Interval interval = interval_of(instruction);
  if (instruction.op != Op::constant && interval.is_single()) return constant(instruction.type, interval.low);

  const auto [entry, is_new] = known_.try_emplace(
      Key(instruction.op, instruction.type, operands, instruction.immediate, instruction.memory), kernel_.size());
  if (!is_new) return entry->second;
  history_.push_back(entry);
  return append(std::move(instruction), interval);
}

Interval Builder::interval_of(const Instruction& instruction) const {
  if (instruction.op == Op::constant) return {instruction.immediate, instruction.immediate};
  if (instruction.op == Op::thread_rank) return {0, kernel_.block_size() - 1};
  if (instruction.op == Op::block_index || instruction.op == Op::block_count) return {0, largest(Type::i32)};
  if (is_leaf(instruction.op)) return Interval::any(instruction.type);
  std::array<Interval, 3> operands;
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) operands.at(i) = interval(instruction.operands[i]);
  return bound(instruction.op, instruction.type, type(instruction.operands[0]), operands);
}

Id Builder::simplify(const Instruction& it) {
  Bits bits{};
  std::size_t constants = 0;
  for (std::size_t i = 0; i < it.operands.size(); ++i) {
    const auto known = constant_bits(it.operands[i]);
    bits.at(i) = known.value_or(0);
    constants += known ? 1 : 0;
  }
  const Id a = it.operands[0];
  if (constants == it.operands.size() && it.op != Op::math)
    return constant(it.type, evaluate(it.op, it.type, type(a), bits));

  if (it.op == Op::select) {
    if (constant_bits(a)) return it.operands[bits[0] != 0 ? 1 : 2];
    return it.operands[1] == it.operands[2] ? it.operands[1] : no_id;
  }
  if (it.op == Op::bit_not && kernel_[a].op == Op::bit_not) return kernel_[a].operands[0];
  if (it.op == Op::bit_not && (kernel_[a].op == Op::lt || kernel_[a].op == Op::le)) {
    const std::vector<Id> compared = kernel_[a].operands;
    if (is_float(type(compared[0]))) return no_id;
    return add(kernel_[a].op == Op::lt ? Op::le : Op::lt, it.type, {compared[1], compared[0]});
  }
  if (it.operands.size() == 2 && !is_float(type(a)) && constant_bits(it.operands[1]))
    return simplify_with_constant(it, bits[1]);
  return no_id;
}

Id Builder::simplify_with_constant(const Instruction& it, std::uint64_t bits) {
  const Id a = it.operands[0];
  const Interval range = interval(a);
  const bool natural = range.is_natural(it.type) && bits <= largest(it.type);
  const bool by_power_of_two = natural && std::has_single_bit(bits);
  const auto with = [&](Op op, std::uint64_t other) { return add(op, it.type, {a, constant(it.type, other)}); };
  switch (it.op) {
    case Op::sub: return with(Op::add, 0 - bits);
    case Op::add:
      if (bits == 0) return a;
      if (kernel_[a].op == Op::add) {
        const std::vector<Id> inner = kernel_[a].operands;
        if (const auto first = constant_bits(inner[1]))
          return add(Op::add, it.type, {inner[0], constant(it.type, *first + bits)});
      }
      return no_id;
    case Op::bit_or: return bits == all_ones(it.type) ? it.operands[1] : bits == 0 ? a : no_id;
    case Op::bit_xor: return bits == 0 ? a : no_id;
    case Op::shl: return with(Op::mul, std::uint64_t{1} << (bits % bit_width(it.type)));
    case Op::shr: return bits == 0 ? a : no_id;
    case Op::mul: return bits == 1 ? a : no_id;
    case Op::div: return bits <= 1 ? a : by_power_of_two ? with(Op::shr, std::countr_zero(bits)) : no_id;
    case Op::rem: return natural && range.high < bits ? a : by_power_of_two ? with(Op::bit_and, bits - 1) : no_id;
    case Op::bit_and: return (bits & (bits + 1)) == 0 && range.high <= bits ? a : no_id;
    default: return no_id;
  }
}

}  // namespace anydev::ir
