// One walk over the traced form that runs its variables symbolically, and so builds the SSA form.

#include <algorithm>
#include <set>

#include "ir/builder.hpp"
#include "ir/evaluate.hpp"
#include "ir/limits.hpp"
#include "ir/passes.hpp"

namespace anydev::ir {
namespace {

/// Operations that unrolling may turn one loop into. More buys little speed and costs compile time.
constexpr std::uint64_t unroll_budget = 256;
constexpr std::uint32_t largest_array_of_values = 128;
/// An array that goes back to memory may take with it others, whose indices came from it.
constexpr int most_attempts = 8;
/// The values that one walk may write or note, dead ones included. No kernel within the limits comes near it.
constexpr std::uint64_t most_work = 2'000'000;

/// The turns that a `for_range` with these bounds makes.
std::uint64_t trip_count(Type type, std::uint64_t first, std::uint64_t end, std::uint64_t step) {
  if (is_signed(type) && as_signed(type, step) < 0) {
    std::swap(first, end);
    step = (0 - step) & all_ones(type);
  }
  if (step == 0 || evaluate(Op::lt, Type::boolean, type, {first, end, 0}) == 0) return 0;
  return (((end - first) & all_ones(type)) - 1) / step + 1;
}

class SsaWriter {
 public:
  /// The local arrays marked in `as_values` become one variable for each element.
  SsaWriter(const Kernel& traced, std::vector<bool> as_values)
      : traced_(traced),
        regions_(traced),
        builder_(traced),
        as_values_(std::move(as_values)),
        value_(traced.size()),
        targets_(traced.size()),
        first_element_(traced.memories.size()) {}

  /// Nothing if that is too much work.
  std::optional<Kernel> run(std::uint64_t budget) {
    in_scope(root_, {}, [&] { walk(0, traced_.size(), budget); });
    return is_exhausted() ? std::nullopt : std::optional(std::move(builder_.kernel()));
  }

  /// Those of them that turned out to have an index that is not a constant in range. The result is then of no use.
  const std::set<std::uint32_t>& need_memory() const { return need_memory_; }

 private:
  struct Scope {
    Id id = no_id;
    /// The variables from outside it that it may assign to.
    std::vector<std::size_t> assigned;
    /// Their values at each leave.
    std::vector<std::vector<Id>> leaves;
  };
  struct LoopTargets {
    Scope* after = nullptr;
    Scope* next_turn = nullptr;
  };

  bool is_exhausted() { return noted_ + builder_.kernel().size() > most_work; }

  Id truth() { return builder_.constant(Type::boolean, 1); }
  Id negate(Id condition) { return builder_.add(Op::bit_not, Type::boolean, {condition}); }

  void leave(Scope& scope, Id condition) {
    const auto known = builder_.constant_bits(condition);
    if (!reachable_ || known == 0) return;
    builder_.add({.op = Op::leave, .operands = {condition}, .immediate = scope.leaves.size(), .link = scope.id});
    std::vector<Id>& values = scope.leaves.emplace_back();
    for (const std::size_t variable : scope.assigned) values.push_back(variables_[variable]);
    noted_ += values.size();
    reachable_ = !known;
  }

  void in_scope(Scope& scope, std::vector<std::size_t> assigned, auto body) {
    if (!reachable_) return;
    const std::size_t outer_variables = variables_.size();
    scope = {builder_.add({Op::scope}), std::move(assigned), {}};
    body();
    leave(scope, truth());
    builder_.add({.op = Op::end, .link = scope.id});
    variables_.resize(outer_variables);
    reachable_ = !scope.leaves.empty();
    for (std::size_t i = 0; reachable_ && i < scope.assigned.size(); ++i) {
      std::vector<Id> incoming;
      Interval interval = builder_.interval(scope.leaves[0][i]);
      for (const std::vector<Id>& at_leave : scope.leaves) {
        incoming.push_back(at_leave[i]);
        interval = join(interval, builder_.interval(at_leave[i]));
      }
      const Id first = incoming[0];
      const bool untouched = first < scope.id && std::ranges::count(incoming, first) == std::ssize(incoming);
      variables_[scope.assigned[i]] =
          untouched ? first : builder_.add_phi(scope.id, builder_.type(first), std::move(incoming), interval);
    }
  }

  /// Runs `body`, which writes some of a traced region, in a scope only if something may jump to it.
  void in_scope_if(bool needed, Scope& scope, Id region, auto body) {
    needed ? in_scope(scope, assigned_in(region), body) : body();
  }

  void walk(Id begin, Id end, std::uint64_t budget) {
    const std::size_t outer_variables = variables_.size();
    for (Id id = begin; id < end && reachable_ && !is_exhausted(); ++id) {
      if (traced_[id].op == Op::if_) {
        write_branch(id, budget);
      } else if (is_traced_loop(traced_[id].op)) {
        write_loop(id, budget);
      } else {
        write_simple(id);
      }
      if (opens_region(traced_[id].op)) id = regions_.end(id);
    }
    variables_.resize(outer_variables);
  }

  void write_simple(Id id) {
    Instruction it = traced_[id];
    for (Id& operand : it.operands) operand = value_[operand];
    const bool element_is_variable = (is_access(it.op) || it.op == Op::declare) && as_values_[it.memory];
    switch (it.op) {
      case Op::variable:
        value_[id] = static_cast<Id>(variables_.size());
        variables_.push_back(it.operands[0]);
        return;
      case Op::get: value_[id] = variables_[it.operands[0]]; return;
      case Op::set: variables_[it.operands[0]] = it.operands[1]; return;
      case Op::break_if: return leave(*targets_[it.link].after, it.operands[0]);
      case Op::continue_if: return leave(*targets_[it.link].next_turn, it.operands[0]);
      case Op::exit_if: return leave(root_, it.operands[0]);
      case Op::declare:
        if (!element_is_variable) return;
        first_element_[it.memory] = variables_.size();
        variables_.insert(variables_.end(), traced_.memories[it.memory].count,
                          builder_.constant(traced_.memories[it.memory].type, 0));
        return;
      default: break;
    }
    if (!element_is_variable) {
      value_[id] = builder_.add(std::move(it));
    } else if (it.op == Op::load) {
      value_[id] = element(it);
    } else {
      element(it) = it.operands[1];
    }
  }

  Id& element(const Instruction& access) {
    const std::uint64_t index = builder_.constant_bits(access.operands[0]).value_or(largest_array_of_values);
    const bool known = index < traced_.memories[access.memory].count;
    if (!known) need_memory_.insert(access.memory);
    return variables_[first_element_[access.memory] + (known ? index : 0)];
  }

  void write_branch(Id branch, std::uint64_t budget) {
    const Id condition = value_[traced_[branch].operands[0]];
    const Id middle = regions_.then_end(branch);
    const Id end = regions_.end(branch);
    if (const auto known = builder_.constant_bits(condition)) {
      return *known != 0 ? walk(branch + 1, middle, budget) : walk(middle + 1, end, budget);
    }
    Scope whole;
    Scope first_side;
    in_scope(whole, assigned_in(branch), [&] {
      in_scope_if(middle != end, first_side, branch, [&] {
        leave(middle != end ? first_side : whole, negate(condition));
        walk(branch + 1, middle, budget);
        leave(whole, truth());
      });
      walk(middle + 1, end, budget);
    });
  }

  bool is_target_of(Op jump, Id loop) const {
    return std::any_of(traced_.code.begin() + loop, traced_.code.begin() + regions_.end(loop),
                       [&](const Instruction& it) { return it.op == jump && it.link == loop; });
  }

  void write_turn(Id loop, std::uint64_t budget) {
    Scope turn;
    targets_[loop].next_turn = &turn;
    in_scope_if(is_target_of(Op::continue_if, loop), turn, loop, [&] { walk(loop + 1, regions_.end(loop), budget); });
    targets_[loop].next_turn = nullptr;
  }

  /// The turns of a `for_range`, if `bits_of` knows its three operands.
  std::optional<std::uint64_t> known_trips(Id loop, auto bits_of) const {
    const Instruction& it = traced_[loop];
    if (it.op != Op::for_range || !std::ranges::all_of(it.operands, [&](Id id) { return bits_of(id).has_value(); }))
      return {};
    return trip_count(it.type, *bits_of(it.operands[0]), *bits_of(it.operands[1]), *bits_of(it.operands[2]));
  }

  /// The operations in one turn of a loop, once the loops inside it are unrolled.
  std::uint64_t turn_cost(Id loop) const {
    std::uint64_t cost = 1;
    for (Id id = loop + 1; id < regions_.end(loop); ++id) {
      const Op op = traced_[id].op;
      if (is_traced_loop(op)) {
        const auto literal = [&](Id bound) {
          return traced_[bound].op == Op::constant ? std::optional(traced_[bound].immediate) : std::nullopt;
        };
        const std::uint64_t inner = turn_cost(id);
        const std::uint64_t trips = known_trips(id, literal).value_or(1);
        cost += trips <= unroll_budget / inner ? trips * inner : inner;
        id = regions_.end(id);
      } else if (!is_leaf(op) && op != Op::get && op != Op::set && op != Op::variable) {
        ++cost;
      }
    }
    return cost;
  }

  void write_loop(Id loop, std::uint64_t budget) {
    const Instruction& it = traced_[loop];
    const auto bits_of = [&](Id bound) { return builder_.constant_bits(value_[bound]); };
    const auto trips = known_trips(loop, bits_of);
    const bool unroll = trips && (*trips <= 1 || *trips <= budget / turn_cost(loop));
    Scope after;
    targets_[loop].after = &after;
    in_scope_if(!unroll || is_target_of(Op::break_if, loop), after, loop, [&] {
      if (it.op == Op::loop) return write_repeat(loop, [&] { write_turn(loop, budget); });
      if (!unroll) return write_counted(loop, after, budget);
      for (std::uint64_t turn = 0; turn < *trips; ++turn) {
        value_[loop] = builder_.constant(it.type, *bits_of(it.operands[0]) + turn * *bits_of(it.operands[2]));
        write_turn(loop, budget / *trips);
      }
    });
    targets_[loop].after = nullptr;
  }

  /// Tests once before the loop and then at the end of each turn, on the distance left, so the counter cannot wrap.
  void write_counted(Id loop, Scope& after, std::uint64_t budget) {
    const Type type = traced_[loop].type;
    const Type distance_type = bit_width(type) == 32 ? Type::u32 : Type::u64;
    const Id first = value_[traced_[loop].operands[0]];
    const Id end = value_[traced_[loop].operands[1]];
    const Id step = value_[traced_[loop].operands[2]];
    const auto compare = [&](Op op, Id a, Id b) { return builder_.add(op, Type::boolean, {a, b}); };
    const auto distance = [&](Id from, Id to) {
      const Id difference = builder_.add(Op::sub, type, {to, from});
      return type == distance_type ? difference : builder_.add(Op::cast, distance_type, {difference});
    };
    const Id zero = builder_.constant(type, 0);
    const Id descends = compare(Op::lt, step, zero);
    const auto by_direction = [&](Id down, Id up) {
      return builder_.add(Op::select, builder_.type(up), {descends, down, up});
    };

    const Id empty = by_direction(compare(Op::le, first, end), compare(Op::le, end, first));
    leave(after, builder_.add(Op::bit_or, Type::boolean, {empty, compare(Op::eq, step, zero)}));
    if (!reachable_) return;

    Interval counted = Interval::any(type);
    if (builder_.constant_bits(descends) == 0 && builder_.interval(first).is_natural(type)) {
      counted = {builder_.interval(first).low, std::min(builder_.interval(end).high - 1, largest(type))};
    }
    const std::size_t counter = variables_.size();
    variables_.push_back(first);
    write_repeat(
        loop,
        [&] {
          const Id now = value_[loop] = variables_[counter];
          builder_.kernel().code[now].in_range = true;
          write_turn(loop, budget);
          const Id next = variables_[counter] = builder_.add(Op::add, type, {now, step});
          leave(after, builder_.constant_bits(step) == 1
                           ? compare(Op::le, end, next)
                           : compare(Op::le, by_direction(distance(end, now), distance(now, end)),
                                     by_direction(distance(step, zero), distance(zero, step))));
        },
        counted);
  }

  /// The variables from outside a traced region that it assigns to, in order.
  std::vector<std::size_t> assigned_in(Id region) const {
    std::set<std::size_t> assigned;
    std::set<std::uint32_t> arrays_met;
    for (Id id = region + 1; id < regions_.end(region); ++id) {
      const Instruction& it = traced_[id];
      if (it.op == Op::set && it.operands[0] < region) assigned.insert(value_[it.operands[0]]);
      if (it.op == Op::declare) arrays_met.insert(it.memory);
      if (it.op == Op::store && as_values_[it.memory] && arrays_met.insert(it.memory).second) {
        for (std::size_t i = 0; i < traced_.memories[it.memory].count; ++i)
          assigned.insert(first_element_[it.memory] + i);
      }
    }
    return {assigned.begin(), assigned.end()};
  }

  /// With `counted`, the newest variable is the loop's counter, and those are its bounds.
  void write_repeat(Id loop, auto body, std::optional<Interval> counted = {}) {
    std::vector<std::size_t> carried = assigned_in(loop);
    if (counted) carried.push_back(variables_.size() - 1);
    const Id repeat = builder_.add({Op::repeat});
    for (const std::size_t i : carried) {
      const Type type = builder_.type(variables_[i]);
      const Interval interval = counted && i + 1 == variables_.size() ? *counted : Interval::any(type);
      variables_[i] = builder_.add_phi(repeat, type, {variables_[i], variables_[i]}, interval);
    }
    body();
    Id phi = repeat;
    for (const std::size_t i : carried) {
      if (reachable_) builder_.kernel().code[++phi].operands[1] = variables_[i];
    }
    builder_.add({.op = Op::end, .link = repeat});
    reachable_ = false;
  }

  const Kernel& traced_;
  Regions regions_;
  Builder builder_;
  std::vector<bool> as_values_;
  std::set<std::uint32_t> need_memory_;
  /// For each traced instruction, its SSA value; for a variable, its place in `variables_`.
  std::vector<Id> value_;
  std::vector<LoopTargets> targets_;
  std::vector<std::size_t> first_element_;
  /// The present value of each variable in scope.
  std::vector<Id> variables_;
  Scope root_;
  /// The values that all leaves have noted.
  std::uint64_t noted_ = 0;
  bool reachable_ = true;
};

/// With short loops unrolled, and as many small arrays as can be turned into values.
std::optional<Kernel> write_expanded(const Kernel& traced) {
  std::vector<bool> as_values;
  as_values.reserve(traced.memories.size());
  for (const Memory& memory : traced.memories)
    as_values.push_back(memory.space == Space::local && memory.count <= largest_array_of_values);

  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    SsaWriter writer(traced, as_values);
    std::optional<Kernel> ssa = writer.run(unroll_budget);
    if (writer.need_memory().empty()) return ssa;
    for (const std::uint32_t array : writer.need_memory()) as_values[array] = false;
  }
  return std::nullopt;
}

Size clean_and_measure(Kernel& ssa) {
  remove_dead_code(ssa, ssa.options.checked);
  verify(ssa);
  return measure(ssa);
}

}  // namespace

Kernel optimize(const Kernel& traced) {
  if (std::optional<Kernel> ssa = write_expanded(traced);
      ssa && !excess(traced, clean_and_measure(*ssa)) && ssa->size() <= most_instructions)
    return std::move(*ssa);

  std::optional<Kernel> plain = SsaWriter(traced, std::vector<bool>(traced.memories.size())).run(0);
  // Without expansion, nothing but carried values can make it too much work.
  const Size size = plain ? clean_and_measure(*plain) : Size{.carried_values = most_work};
  if (const std::optional<Error> refusal = excess(traced, size)) throw Error(*refusal);
  return std::move(plain).value();
}

}  // namespace anydev::ir
