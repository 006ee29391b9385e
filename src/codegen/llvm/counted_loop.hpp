#pragma once

#include <optional>
#include <vector>

#include "ir/kernel.hpp"

namespace anydev::codegen {

/// A loop's counter goes up by `step` from `first` until it reaches `end`. Both are made before the loop.
struct Counting {
  ir::Id counter;
  ir::Id first;
  ir::Id end;
  std::uint64_t step;
};

/// Only for an innermost loop that could be written twice, whose last instruction is its test.
std::optional<Counting> find_counting(const ir::Kernel& kernel, const ir::Regions& regions, ir::Id repeat,
                                      ir::Id longest = 64);

/// Whether an instruction in that loop only works out a value, or branches within a turn.
bool stays_in_turn(const ir::Instruction& it, ir::Id repeat);

/// Checked accesses whose index is a counter that goes up by one, so that one test can stand for all the checks.
struct CountedAccesses : Counting {
  std::vector<ir::Id> accesses;
};

/// Only for a short innermost loop that has some, and that could be written twice.
std::optional<CountedAccesses> find_counted_accesses(const ir::Kernel& kernel, const ir::Regions& regions,
                                                     ir::Id repeat);

/// A loop that loads from a buffer, and whose counter goes up by a constant that is more than one.
struct StridedLoop : Counting {
  /// Its index, of 32 bits, is the counter plus a value from before the loop, or plus nothing if that is `no_id`.
  struct Access {
    ir::Id id;
    ir::Id offset;
  };
  std::vector<Access> accesses;
};

/// Only for a short innermost loop. Its last instruction is its test.
std::optional<StridedLoop> find_strided_loop(const ir::Kernel& kernel, const ir::Regions& regions, ir::Id repeat);

}  // namespace anydev::codegen
