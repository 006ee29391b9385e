#pragma once

// Exact facts about an index. Those in index_gain.hpp are guesses.

#include <optional>
#include <utility>

#include "ir/kernel.hpp"

namespace anydev::codegen {

/// An index as a value plus a constant. The optimiser has gathered the constants of a sum.
std::pair<ir::Id, std::int64_t> split_index(const ir::Kernel& kernel, ir::Id index);

/// What it gains from each turn of the loop to the next, modulo its width, if arithmetic alone makes it in the loop.
std::optional<std::uint64_t> step_of(const ir::Kernel& kernel, ir::Id index, ir::Id loop);

}  // namespace anydev::codegen
