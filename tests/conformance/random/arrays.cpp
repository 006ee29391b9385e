#include "conformance/random/arrays.hpp"

#include <bit>

namespace anydev::testing::random {
namespace {

using enum Agreement;
using ir::Space;
using trace::Place;

constexpr ir::Location here = ir::Location::here();

/// The caller knows the agreement.
std::optional<Term> load_term(const Place& place, Type type) { return Term{trace::load(place, type), type, block}; }

std::optional<Term> store_term(const Place& place, const Term& value) {
  trace::store(place, without_nan(value).handle);
  return {};
}

Term mark_for(const Place& place, Type type) {
  return cast(term(lang::U32(trace::emit(Op::cast, Type::u32, {place.index})) * 7 + 1, none), type);
}

}  // namespace

Array Accesses::declare_shared() {
  const ArrayPlan plan(dice_, std::array{dice_.one_of({1U, 2U, 4U, 4U, 4U, 8U})}, plan_.block_size());
  const Type type = plan.fields[0].type;
  const trace::Handle handle = trace::declare_array(Space::shared, type, plan.count, here);
  for (const lang::U32& i : lang::range(lang::thread_rank(), plan.count, lang::block_size())) {
    const Place place{handle, i.handle(), 0, 0, here};
    store_term(place, mark_for(place, type));
  }
  return {plan, handle, Space::shared};
}

Array Accesses::declare_local() {
  ArrayPlan plan(dice_, std::array{dice_.one_of({1U, 2U, 4U, 4U, 8U})}, 1);
  plan.count = dice_.one_of({1U, 2U, 3U, 4U, 4U, 7U, 8U});
  return {plan, trace::declare_array(Space::local, plan.fields[0].type, plan.count, here), Space::local};
}

Term Accesses::thread_number(bool by_rows) {
  const auto flatten = [](const auto& at, const auto& size) { return (at.z * size.y + at.y) * size.x + at.x; };
  return term(by_rows ? flatten(lang::global_id(), lang::global_size())
                      : flatten(lang::block_id(), lang::grid_dim()) * lang::block_size() + lang::thread_rank(),
              none);
}

Term Accesses::length(const Array& array, Type type) {
  if (array.space != Space::buffer || dice_.percent(30)) return constant(type, array.plan.count);
  return cast({trace::length(array.handle, Type::u32), Type::u32, block}, type);
}

Term Accesses::own_index(const Array& array, const Ownership& ownership) {
  const Term thread = array.space == Space::buffer ? thread_number(ownership.by_rows) : term(lang::thread_rank(), none);
  Term number = cast(thread, dice_.index_type()) ^ ownership.flipped;
  if (ownership.reversed) number = constant(number.type, ownership.span - 1) - number;
  const Term slot = dice_.percent(60) ? constant(Type::u32, dice_.below(ownership.slots))
                                      : binary(Op::rem, cast(values_.pick(), Type::u32), ownership.slots);
  const Term index = ownership.planar ? number + slot * ownership.span : number * ownership.slots + slot;
  return cast(index + ownership.offset, dice_.percent(70) ? index.type : dice_.index_type());
}

void Accesses::at(const Array& array, const Term& index, bool in_range, const Access& access) {
  const Field field = dice_.one_of(array.plan.fields);
  const Place place{array.handle, index.handle, field.offset, 0, here};
  std::optional<Term> result;
  if (in_range || dice_.percent(plan_.recklessness)) {
    result = access(place, field.type);
  } else {
    const trace::Handle held = trace::declare_variable(constant(field.type, 0).handle);
    const Term fits = (index < length(array, index.type)) & binary(Op::le, constant(index.type, 0), index);
    for (auto _ : lang::when(as_bool(fits))) {
      result = access(place, field.type);
      if (result) trace::assign(held, result->handle);
    }
    if (result) result->handle = trace::read(held);
  }
  if (result) values_.remember({result->handle, field.type, array.space == Space::local ? none : index.agreement});
}

void Accesses::anywhere(const Array& array, const Access& access) {
  const Term index = dice_.percent(75) ? values_.pattern(dice_.one_of({none, none, none, none, warp, block}))  //
                                       : values_.integer();
  // One past the end, where a proof that an index is in range is most easily wrong.
  const bool overshoots = plan_.recklessness != 0 && dice_.percent(50);
  const Term end = length(array, index.type) + (overshoots ? 1 : 0);
  const Term rank = term(lang::thread_rank(), none);
  switch (dice_.below(9)) {
    case 0: return at(array, binary(Op::min, binary(Op::max, index, 0), end - 1), true, access);
    case 1: return at(array, binary(Op::rem, cast(index, Type::u32), end), true, access);
    case 2: return at(array, index & (std::bit_floor(array.plan.count) * (overshoots ? 2 : 1) - 1), true, access);
    case 3: return at(array, end - 1 - index, false, access);
    // A block's worth that is flush with the end, or with the start.
    case 4: return at(array, end - plan_.block_size() + rank, overshoots, access);
    case 5:
      return at(array, constant(index.type, plan_.block_size() - (overshoots ? 2 : 1)) - rank, overshoots, access);
    default: return at(array, index, false, access);
  }
}

Accesses::Access Accesses::read_or_write() {
  if (dice_.percent(35)) return load_term;
  const Term value = values_.pick();
  return [=](const Place& place, Type type) { return store_term(place, cast(value, type)); };
}

Accesses::Access Accesses::any_atomic(const Array& array) {
  const Op op = dice_.one_of({Op::atomic, Op::exchange, Op::compare_exchange});
  const Term value = values_.pick();
  const Term expected = values_.condition();
  return [=, combine = array.plan.combine](const Place& place, Type type) {
    const trace::Handle operand = cast(value, type).handle;
    if (op != Op::compare_exchange) return Term{trace::atomic(op, combine, place, {operand}), type, none};
    const Term guess = *load_term(place, type) + expected;
    return Term{trace::atomic(op, combine, place, {operand, guess.handle}), type, none};
  };
}

void Accesses::use(const Array& array, Use use, const Ownership& ownership) {
  if (use == Use::read) return anywhere(array, load_term);
  if (use == Use::mark)
    return anywhere(array, [](const Place& at, Type type) { return store_term(at, mark_for(at, type)); });
  const bool of_floats = ir::is_float(array.plan.fields[0].type);
  if (use == Use::own) {
    const Term index = own_index(array, ownership);
    const bool atomically = array.plan.has_atomics && !of_floats && dice_.percent(25);
    return at(array, index, ownership.offset >= 0 && ownership.extent() <= array.plan.count,
              atomically ? any_atomic(array) : read_or_write());
  }
  const Term value = of_floats ? values_.integer() & 3 : values_.pick();
  anywhere(array, [&](const Place& place, Type type) {
    trace::atomic(Op::atomic, array.plan.combine, place, {cast(value, type).handle});
    return std::optional<Term>();
  });
}

void Accesses::read_all(const Array& local) {
  for (std::uint32_t i = 0; i < local.plan.count; ++i) at(local, constant(Type::u32, i), true, load_term);
}

void Accesses::use_local(const Array& array) {
  // An array whose indices are all constants becomes values, so half of them have no others.
  const bool constant_indices = array.plan.ownership.by_rows;
  for (int count = dice_.between(1, 3); count > 0; --count) {
    const Access access = read_or_write();
    if (constant_indices || dice_.percent(40)) {
      at(array, constant(Type::u32, dice_.below(array.plan.count)), true, access);
    } else {
      anywhere(array, access);
    }
  }
}

}  // namespace anydev::testing::random
