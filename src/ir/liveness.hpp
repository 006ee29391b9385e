#pragma once

// How long the values of a kernel in SSA form are needed.

#include <cstdint>
#include <vector>

#include "ir/kernel.hpp"

namespace anydev::ir {

/// For each value, the last instruction that needs it. A phi needs each operand at the jump that brings it.
std::vector<Id> last_uses(const Kernel& kernel, const Regions& regions);

/// The most values, other than leaves, that are needed at one point.
std::uint32_t peak_of_live_values(const Kernel& kernel);

}  // namespace anydev::ir
