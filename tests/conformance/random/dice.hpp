#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "ir/types.hpp"

namespace anydev::testing::random {

/// What the device under test declares. A kernel draws on nothing else.
struct Abilities {
  bool fused_multiply_add;
  bool f64;
  bool atomics64;
  bool ieee_floats;
};

/// Random choices. It avoids the standard distributions, whose results differ between libraries.
class Dice {
 public:
  Dice(std::uint64_t seed, Abilities abilities) : engine_(seed), abilities_(abilities) {}

  const Abilities& abilities() const { return abilities_; }

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::uint64_t count) { return static_cast<std::uint32_t>(bits() % count); }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool percent(std::uint32_t chance) { return below(100) < chance; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  ir::Type index_type();
  /// Any but bool.
  ir::Type number_type();
  /// The bits of a number: mostly small, or at an edge of the type.
  std::uint64_t number(ir::Type type);

 private:
  std::mt19937_64 engine_;
  Abilities abilities_;
};

}  // namespace anydev::testing::random
