#pragma once

// Where threads are apart in memory but each stores neighbouring fields (a pixel, a struct, or in a loop's turns a
// row), those stores can wait for the last of them, and then go as a few wide ones. This finds them.

#include <map>
#include <set>
#include <vector>

#include "codegen/llvm/counted_loop.hpp"
#include "codegen/llvm/spread.hpp"

namespace anydev::codegen {

/// Stores that all threads make or none, and that together cover a stretch of fields of one size once.
struct WriteBehind {
  /// In the order of their addresses.
  std::vector<ir::Id> stores;
  /// The buffers that are used between the first and the last, and so must lie elsewhere.
  std::set<std::uint32_t> used;
  /// The fields are few, and each thread's follow its neighbour's. Otherwise they are four words or more.
  bool is_interleaved = false;
};

std::vector<WriteBehind> plan_write_behinds(const ir::Kernel& kernel, const Divergence& divergence,
                                            const std::vector<Spread>& spreads);

/// A store that each turn of a loop makes, to the word after the last one's. Only the loop's test leaves it.
struct Trail : Counting {
  /// The other buffers that the loop uses, which must lie elsewhere.
  std::set<std::uint32_t> used = {};
};

/// By their stores.
std::map<ir::Id, Trail> find_trails(const ir::Kernel& kernel, const ir::Regions& regions,
                                    const std::vector<Spread>& spreads, ir::Id repeat);

}  // namespace anydev::codegen
