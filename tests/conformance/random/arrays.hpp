#pragma once

#include <functional>
#include <optional>

#include "conformance/random/values.hpp"

namespace anydev::testing::random {

struct Array {
  ArrayPlan plan;
  trace::Handle handle;
  ir::Space space;
};

/// Writes random accesses that keep to a `Use`, and stay in range unless the plan is reckless.
class Accesses {
 public:
  Accesses(Plan& plan, Values& values) : plan_(plan), dice_(plan.dice), values_(values) {}

  /// A shared array that is filled, once a barrier has followed.
  Array declare_shared();
  Array declare_local();

  void use(const Array& array, Use use, const Ownership& ownership);
  void use_local(const Array& array);
  void read_all(const Array& local);

  /// Different in each thread of the grid.
  static Term thread_number(bool by_rows);

 private:
  using Access = std::function<std::optional<Term>(const trace::Place&, Type)>;

  Term length(const Array& array, Type type);
  Term own_index(const Array& array, const Ownership& ownership);
  /// Makes the access at a random index.
  void anywhere(const Array& array, const Access& access);
  /// Makes it in the threads whose index is in range; in all, if that is known or the plan is reckless.
  void at(const Array& array, const Term& index, bool in_range, const Access& access);
  Access read_or_write();
  Access any_atomic(const Array& array);

  Plan& plan_;
  Dice& dice_;
  Values& values_;
};

}  // namespace anydev::testing::random
