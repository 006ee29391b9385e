#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "ir/interval.hpp"
#include "ir/kernel.hpp"

namespace anydev::ir {

/// Appends to a kernel in SSA form, simplifying each value as it arrives.
class Builder {
 public:
  explicit Builder(const Signature& signature) : kernel_{signature} {}

  /// The instruction's value, which may be one that exists already.
  Id add(Instruction instruction);
  Id add(Op op, Type type, std::vector<Id> operands) { return add({op, type, std::move(operands)}); }
  Id constant(Type type, std::uint64_t bits);
  /// A `phi`, with what the caller knows of its values.
  Id add_phi(Id owner, Type type, std::vector<Id> operands, Interval interval);

  std::optional<std::uint64_t> constant_bits(Id id) const;
  Interval interval(Id id) const { return intervals_[id]; }
  Type type(Id id) const { return kernel_[id].type; }
  Kernel& kernel() { return kernel_; }

 private:
  using Key = std::tuple<Op, Type, std::vector<Id>, std::uint64_t, std::uint32_t>;

  Id append(Instruction instruction, Interval interval);
  Id add_pure(Instruction instruction);
  Interval interval_of(const Instruction& instruction) const;
  /// Narrows intervals by what a condition is known to be, until the open region ends. It looks at only so many of
  /// the condition's parts, which may be shared or nested without bound.
  void assume(Id condition, bool holds, int& parts_left);
  void end_region(Id opener);
  Id simplify(const Instruction& instruction);
  Id simplify_with_constant(const Instruction& instruction, std::uint64_t constant);

  Kernel kernel_;
  std::vector<Interval> intervals_;
  std::map<Key, Id> known_;
  /// What `known_` holds, oldest first, so that a region's values can be forgotten at its end.
  std::vector<std::map<Key, Id>::iterator> history_;
  struct Narrowing {
    /// The instruction after which it holds.
    Id since;
    Id value;
    Interval before;
  };
  std::vector<Narrowing> narrowings_;
};

}  // namespace anydev::ir
