#pragma once

#include <cstddef>
#include <vector>

#include "conformance/random/plan.hpp"
#include "conformance/random/term.hpp"

namespace anydev::testing::random {

/// The values and variables in scope, and random expressions of them. Each has at least the agreement asked for.
class Values {
 public:
  Values(Plan& plan, std::vector<Term> arguments);

  /// One that exists already, most often a new one.
  Term pick(Agreement least = Agreement::none);
  /// The same, as a 32- or 64-bit integer.
  Term integer(Agreement least = Agreement::none);
  /// An integer of the kind that indices are: a few steps from a thread's coordinates or from another integer. These
  /// are the steps that the analyses of shapes and of ranges have rules for.
  Term pattern(Agreement least = Agreement::none);
  /// Any operation, on any type.
  Term arithmetic(Agreement least = Agreement::none);
  Term condition(Agreement least = Agreement::none);
  Term across_warp();

  Term remember(const Term& value);
  void declare_variable(const Term& initial, Agreement agreement);
  /// Assigns to a variable, if there is one that the threads on this path may change.
  bool assign(Agreement path);

  struct Mark {
    std::size_t values;
    std::size_t variables;
  };
  Mark mark() const { return {values_.size(), variables_.size()}; }
  /// Forgets what was made since the mark, and gives it.
  std::vector<Term> forget_since(Mark mark);

 private:
  Term coordinate(Agreement least);
  std::uint64_t power_of_two();
  /// A number at which some rule changes its answer.
  std::uint64_t threshold();
  /// A value of the whole block whose low bits are known to be zero.
  Term aligned(Type type);
  Term step(const Term& from, Agreement least);
  Term compare(const Term& a, const Term& b);
  Term on_floats(const Term& a, const Term& b, Agreement least);
  Term on_integers(const Term& a, const Term& b);

  Plan& plan_;
  Dice& dice_;
  std::vector<Term> coordinates_;
  std::vector<Term> values_;
  std::vector<Term> variables_;
};

}  // namespace anydev::testing::random
