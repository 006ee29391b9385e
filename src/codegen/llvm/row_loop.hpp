#pragma once

// Where threads are far apart in memory and each goes along a row of its own, a vector can hold one thread's turns in
// place of one turn of many threads. This finds the loops in which that gives the same result.

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "codegen/llvm/counted_loop.hpp"
#include "codegen/llvm/spread.hpp"

namespace anydev::codegen {

/// It counts up by one, and only its test leaves it.
struct RowLoop : Counting {
  ir::Id repeat = ir::no_id;
  /// Its last instruction, which is its test.
  ir::Id leave = ir::no_id;
  /// Each access, and the elements that it moves on in a turn: 1 or -1, or for a load also 0.
  std::map<ir::Id, int> accesses = {};
  /// If not, only its stores can be made along the rows, and the threads then run the rest of it in step.
  bool is_whole = false;
  /// The other phis of a whole one: integers that take in a term in each turn, in an order that does not matter.
  std::vector<ir::Id> totals = {};
  /// The pairs of buffers that must have no byte in common. With true, each turn keeps to one element of both, so in a
  /// whole loop they may also be the same.
  std::map<std::pair<std::uint32_t, std::uint32_t>, bool> apart = {};
  /// The pairs of indices that must be equal.
  std::set<std::pair<ir::Id, ir::Id>> equal = {};

  bool has_stores(const ir::Kernel& kernel) const;
};

std::optional<RowLoop> find_row_loop(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence,
                                     const std::vector<Spread>& spreads, ir::Id repeat);

}  // namespace anydev::codegen
