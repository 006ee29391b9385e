#pragma once

// Where threads are far apart in memory but each reads neighbouring elements (along its own row, or the fields of its
// own struct), one wide load for each thread serves several of its reads. This finds those reads.

#include <map>
#include <set>
#include <vector>

#include "codegen/llvm/spread.hpp"

namespace anydev::codegen {

/// What one load takes from one thread's window.
inline constexpr std::uint32_t window_piece = 16;
inline constexpr std::uint32_t window_word = 4;
inline constexpr std::uint32_t piece_words = window_piece / window_word;

/// The bytes ahead in a thread's row that are prefetched. A group has more rows than the processor follows by itself.
inline constexpr std::uint64_t row_lead = 128;

/// Bytes that each thread reads ahead of time, at the first of the loads that they serve.
struct ReadAhead {
  ir::Id first_load;
  /// The window starts with the element this far from that load's.
  std::int64_t shift = 0;
  /// A multiple of `window_piece`.
  std::uint32_t bytes = 0;
  /// The loop in whose later turns the loads are still in the window, or `no_id`; and how far they move in a turn.
  ir::Id loop = ir::no_id;
  std::uint32_t step = 0;
  /// That loop is in no other, so its rows are probably not in the cache.
  bool is_read_once = false;
  /// From the window's start to the end of the last field that one turn reads.
  std::uint32_t span = 0;
  /// The buffers that are written meanwhile, and so must lie elsewhere.
  std::set<std::uint32_t> written = {};
};

struct ReadAheads {
  struct Place {
    std::size_t window;
    std::uint32_t offset;
  };

  std::vector<ReadAhead> windows;
  /// For each load that one serves.
  std::map<ir::Id, Place> places;
};

ReadAheads plan_read_aheads(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence,
                            const std::vector<Spread>& spreads);

}  // namespace anydev::codegen
