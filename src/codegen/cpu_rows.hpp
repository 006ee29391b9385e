#pragma once

// On a CPU, a vector that straddles two of a block's rows gathers all that it loads. There are two ways round that:
// longer rows with idle lanes at their ends, chosen before the kernel is optimised, and then narrower vectors.

#include <cstdint>

#include "codegen/compiler.hpp"

namespace anydev::codegen {

/// For `ir::pad_rows`; the present length if the kernel is best left alone.
std::uint32_t choose_row_length(const ir::Kernel& traced, Target target);

/// The lanes of each vector, for rows as they now are.
std::uint32_t choose_lanes(const ir::Kernel& ssa, Target target);

}  // namespace anydev::codegen
