#pragma once

// Guesses at how an index moves on, from one block to the next or from one turn of a loop to the next. They are for
// hints alone: they ignore wrapping, and edges that an index is kept within.

#include <optional>
#include <vector>

#include "codegen/llvm/divergence.hpp"

namespace anydev::codegen {

/// A number, times a value that the whole block shares if there is one.
struct Gain {
  std::int64_t times = 0;
  ir::Id factor = ir::no_id;
};

/// For each value. Nothing where it is not known.
using Gains = std::vector<std::optional<Gain>>;

/// To the next block along x.
Gains guess_block_gains(const ir::Kernel& kernel, const Divergence& divergence);
/// To the next turn of the innermost loop around the value.
Gains guess_turn_gains(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence);

}  // namespace anydev::codegen
