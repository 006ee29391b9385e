#pragma once

// What the host and a random kernel must agree on. Both work it out from the seed.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "conformance/random/dice.hpp"

namespace anydev::testing::random {

/// Gives each thread `slots` elements of an array that no other thread has.
struct Ownership {
  Ownership(Dice& dice, std::uint32_t threads);

  std::uint32_t slots;
  /// A thread's slots are `span` apart, and not side by side.
  bool planar;
  bool reversed;
  /// Bits of the thread's number that are inverted.
  std::uint32_t flipped;
  /// More than any thread's number, after that.
  std::uint32_t span;
  int offset;
  /// Threads are numbered along the grid's rows, and not block by block.
  bool by_rows;

  /// The array's size that holds every element whose index is not negative.
  std::uint32_t extent() const;
};

/// A way to use an array without a race.
enum class Use {
  read,   // any element, by any thread
  own,    // a thread's own elements, in any way
  mark,   // any element, by storing a value that depends on the index alone
  tally,  // any element, by one commutative atomic whose result is not used
};

struct Field {
  ir::Type type;
  std::uint32_t offset;
};

struct ArrayPlan {
  /// `field_sizes` are in bytes, with no padding between them.
  ArrayPlan(Dice& dice, std::span<const std::uint32_t> field_sizes, std::uint32_t threads);

  std::vector<Field> fields;
  std::uint32_t element_size = 0;
  Ownership ownership;
  std::uint32_t count;
  ir::Op combine;
  bool has_atomics;
};

struct BufferPlan : ArrayPlan {
  Use use;
  std::vector<std::byte> contents;
};

struct Plan {
  /// `elements` has the fields' sizes for each buffer.
  Plan(std::uint64_t seed, Abilities abilities, const std::vector<std::vector<std::uint32_t>>& elements);

  Dice dice;
  std::array<std::uint32_t, 3> block;
  std::array<std::uint32_t, 3> blocks;
  /// The chance in a hundred that an access is not kept in range.
  std::uint32_t recklessness;
  bool checked;
  std::uint32_t small_argument;
  std::uint64_t large_argument;
  std::vector<BufferPlan> buffers;

  std::uint32_t block_size() const { return block[0] * block[1] * block[2]; }
  std::uint32_t threads() const { return block_size() * blocks[0] * blocks[1] * blocks[2]; }
};

}  // namespace anydev::testing::random
