#include "conformance/random/values.hpp"

#include <utility>

namespace anydev::testing::random {

using enum Agreement;

Values::Values(Plan& plan, std::vector<Term> arguments)
    : plan_(plan), dice_(plan.dice), coordinates_(std::move(arguments)) {
  values_ = coordinates_;
  const auto local = lang::thread_id();
  const auto global = lang::global_id();
  for (const lang::U32& id :
       {lang::thread_rank(), lang::thread_rank(), lang::lane_id(), local.x, local.y, local.z, global.x, global.y}) {
    coordinates_.push_back(term(id, none));
  }
  coordinates_.insert(coordinates_.end(), {term(lang::global_id64().x, none), term(lang::warp_id(), warp),
                                           term(lang::block_id().x, block), term(lang::grid_dim().x, block)});
}

Term Values::coordinate(Agreement least) {
  while (true) {
    const Term candidate = dice_.one_of(coordinates_);
    if (candidate.agreement >= least && (candidate.agreement == least || dice_.percent(40))) return candidate;
  }
}

Term Values::pick(Agreement least) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::size_t reach = dice_.percent(60) ? std::min<std::size_t>(values_.size(), 5) : values_.size();
    const Term candidate = !variables_.empty() && dice_.percent(30) ? dice_.one_of(variables_)
                                                                    : values_[values_.size() - 1 - dice_.below(reach)];
    if (candidate.agreement >= least) return {trace::read(candidate.handle), candidate.type, candidate.agreement};
  }
  return coordinate(least);
}

Term Values::integer(Agreement least) {
  const Term value = pick(least);
  return ir::is_integer(value.type) && ir::bit_width(value.type) >= 32 ? value : cast(value, dice_.index_type());
}

std::uint64_t Values::power_of_two() { return std::uint64_t{1} << dice_.one_of({1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7}); }

std::uint64_t Values::threshold() {
  const std::uint64_t unit = power_of_two();
  const auto edge = dice_.one_of<std::uint64_t>(
      {0, unit, unit, unit * 3, 0 - unit, dice_.below(plan_.block_size()) / unit * unit, plan_.block_size(),
       plan_.block[0], dice_.below(plan_.block_size()), (std::uint64_t{1} << dice_.one_of({31, 32, 63})) - unit});
  return edge + dice_.one_of({0, 0, 0, -1, -1, 1});
}

Term Values::aligned(Type type) {
  const Term any = cast(integer(block), type);
  const std::uint64_t unit = power_of_two();
  const Term multiple = dice_.percent(50) ? (any & 7) * unit : any & (0 - unit);
  if (dice_.percent(60)) return multiple;
  const Op op = dice_.one_of({Op::add, Op::sub, Op::mul, Op::min, Op::max, Op::bit_or, Op::bit_xor, Op::bit_and});
  return binary(op, multiple, threshold());
}

Term Values::step(const Term& from, Agreement least) {
  const Op joining = dice_.one_of({Op::add, Op::add, Op::sub, Op::bit_or, Op::bit_xor});
  switch (dice_.below(20)) {
    case 0: return from + dice_.between(-4, 4);
    case 1:
    case 2: return binary(joining, from, threshold());
    case 3: return binary(joining, from, aligned(from.type));
    case 4: return binary(joining, from, dice_.percent(50) ? coordinate(least) : integer(least));
    case 5: return dice_.percent(70) ? constant(from.type, threshold()) - from : apply(Op::neg, from.type, from);
    case 6: return from * dice_.one_of<std::int64_t>({-1, -2, -3, 2, 2, 3, 4, 5, 17, 32, 1 << 24, 1 << 29, 0x7FFFFFFF});
    case 7: return binary(Op::shl, from, dice_.one_of({1, 2, 4, 26, 31, 33, 60}));
    case 8: return binary(Op::shr, from, dice_.one_of({1, 2, 3, 4, 5, 6, 32, 35, 68}));
    case 9:
    case 10:
    case 11: {
      const Op op = dice_.one_of({Op::div, Op::rem});
      return binary(op, from, dice_.percent(80) ? power_of_two() * dice_.one_of({1, 1, 3, 5, -1}) : threshold());
    }
    case 12:
    case 13: {
      const std::uint64_t unit = power_of_two();
      return from & dice_.one_of({unit - 1, unit - 1, 0 - unit, ~unit, unit, unit * 5 - 1, threshold()});
    }
    case 14: {
      const Op op = dice_.one_of({Op::min, Op::max});
      return binary(op, from, threshold());
    }
    case 15:
    case 16: return cast(from, dice_.index_type());
    case 17: return cast(cast(from, dice_.one_of({Type::i8, Type::u8, Type::i16, Type::u16})), from.type);
    case 18: {
      const Term which = condition(least);
      return select(which, from, dice_.percent(60) ? from + threshold() : integer(least));
    }
    default: {
      const Op op = dice_.one_of({Op::mul, Op::div, Op::rem, Op::shl, Op::shr, Op::min, Op::max, Op::bit_and});
      return binary(op, from, integer(least) & dice_.one_of({3, 7, 63}));
    }
  }
}

Term Values::pattern(Agreement least) {
  Term value = dice_.percent(60) ? coordinate(least) : integer(least);
  if (dice_.percent(30)) value = cast(value, dice_.index_type());
  // Below zero, or about to wrap, and still aligned.
  if (dice_.percent(20))
    value = cast(value, dice_.one_of({Type::i32, Type::i64, Type::u32})) - 32 * dice_.between(1, 4);
  for (int steps = dice_.between(1, 3); steps > 0; --steps) value = step(value, least);
  return remember(value);
}

Term Values::compare(const Term& a, const Term& b) {
  const Op op = dice_.one_of({Op::lt, Op::lt, Op::lt, Op::le, Op::le, Op::le, Op::eq, Op::ne});
  const Term other = cast(b, a.type);
  const Term holds = dice_.percent(50) ? binary(op, a, other) : binary(op, other, a);
  return dice_.percent(20) ? apply(Op::bit_not, Type::boolean, holds) : holds;
}

Term Values::condition(Agreement least) {
  const Term subject = dice_.percent(50) ? coordinate(least) : dice_.percent(50) ? integer(least) : pattern(least);
  switch (dice_.below(10)) {
    case 0: {
      const Term a = pick(least);
      return compare(a.type == Type::boolean ? subject : a, pick(least));
    }
    case 1: {
      const Op op = dice_.one_of({Op::bit_and, Op::bit_or, Op::bit_xor, Op::eq});
      const Term first = condition(least);
      return binary(op, first, condition(least));
    }
    case 2:
    case 3: return cast(subject & dice_.one_of({1, 1, 2, 3, 4, 8, 16, 32, 64}), Type::boolean);
    case 4: return binary(Op::eq, binary(Op::rem, subject, 3), dice_.below(3));
    case 5:
    case 6: return compare(subject, aligned(subject.type));
    default: return compare(subject, constant(subject.type, threshold()));
  }
}

Term Values::on_floats(const Term& a, const Term& b, Agreement least) {
  if (dice_.percent(30))
    return apply(dice_.one_of({Op::neg, Op::abs, Op::sqrt, Op::floor, Op::ceil, Op::trunc, Op::rint}), a.type, a);
  if (dice_.percent(10) && dice_.abilities().fused_multiply_add)
    return apply(Op::fma, a.type, a, b, cast(pick(least), a.type));
  if (dice_.percent(25)) return without_negative_zero(binary(dice_.one_of({Op::min, Op::max}), a, b));
  return binary(dice_.one_of({Op::add, Op::sub, Op::mul, Op::div}), a, b);
}

Term Values::on_integers(const Term& a, const Term& b) {
  if (dice_.percent(25)) {
    return apply(dice_.one_of({Op::neg, Op::abs, Op::bit_not, Op::popcount, Op::leading_zeros, Op::trailing_zeros}),
                 a.type, a);
  }
  return binary(dice_.one_of({Op::add, Op::sub, Op::mul, Op::div, Op::rem, Op::min, Op::max, Op::bit_and, Op::bit_or,
                              Op::bit_xor, Op::shl, Op::shr}),
                a, b);
}

Term Values::arithmetic(Agreement least) {
  Term a = pick(least);
  if (a.type == Type::boolean || dice_.percent(50)) a = cast(a, dice_.number_type());
  const Term b = dice_.percent(30) ? constant(a.type, dice_.number(a.type)) : cast(pick(least), a.type);
  switch (dice_.below(10)) {
    case 0: return remember(select(condition(least), a, b));
    case 1: return remember(compare(a, b));
    case 2: {
      Type other = dice_.number_type();
      while (ir::bit_width(other) != ir::bit_width(a.type)) other = dice_.number_type();
      return remember(other == a.type ? a : apply(Op::bit_cast, other, without_nan(a)));
    }
    default: return remember(ir::is_float(a.type) ? on_floats(a, b, least) : on_integers(a, b));
  }
}

Term Values::across_warp() {
  if (dice_.percent(25)) return remember(term(lang::ballot(as_bool(condition())), warp));
  const Term value = dice_.percent(50) ? cast(pick(), dice_.number_type()) : pattern();
  if (dice_.percent(50)) {
    const Term lane = dice_.percent(30) ? term(lang::lane_id() ^ dice_.below(32), none)
                                        : cast(pattern(dice_.one_of({none, none, warp, block})), Type::u32);
    const Term shuffled = apply(Op::shuffle, value.type, value, lane);
    return remember({shuffled.handle, value.type, std::min(lane.agreement, warp)});
  }
  const Op op = dice_.one_of({Op::warp_reduce, Op::warp_scan});
  const Op combine = dice_.one_of({Op::add, Op::min, Op::max});
  const Term result{trace::emit_warp(op, combine, value.handle), value.type, op == Op::warp_reduce ? warp : none};
  return remember(combine == Op::add ? result : without_negative_zero(result));
}

Term Values::remember(const Term& value) { return values_.emplace_back(value); }

void Values::declare_variable(const Term& initial, Agreement agreement) {
  variables_.push_back({trace::declare_variable(initial.handle), initial.type, std::min(agreement, initial.agreement)});
}

bool Values::assign(Agreement path) {
  if (variables_.empty()) return false;
  const Term variable = dice_.one_of(variables_);
  const Agreement least = variable.agreement;
  if (least > path) return false;
  const Term old{trace::read(variable.handle), variable.type, least};
  const bool steps = ir::is_integer(old.type) && ir::bit_width(old.type) >= 32 && dice_.percent(50);
  const Term value = steps ? (dice_.percent(50) ? old + threshold() : step(old, least))
                           : (dice_.percent(50) ? pick(least) : arithmetic(least));
  trace::assign(variable.handle, cast(value, variable.type).handle);
  // The old value outlives the assignment, or moves to another variable: phis must not be overwritten too soon.
  if (dice_.percent(60)) remember(old);
  if (const Term other = dice_.one_of(variables_); other.agreement <= least && dice_.percent(30))
    trace::assign(other.handle, cast(old, other.type).handle);
  return true;
}

std::vector<Term> Values::forget_since(Mark mark) {
  std::vector<Term> made(values_.begin() + static_cast<std::ptrdiff_t>(mark.values), values_.end());
  made.insert(made.end(), variables_.begin() + static_cast<std::ptrdiff_t>(mark.variables), variables_.end());
  values_.resize(mark.values);
  variables_.resize(mark.variables);
  return made;
}

}  // namespace anydev::testing::random
