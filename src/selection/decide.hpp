#pragma once

#include <span>

#include <anydev/device/placement.hpp>

#include "selection/grammar.hpp"

namespace anydev::selection {

/// The choice itself, a pure function. `refusals` are the devices that failed to open, by name.
Report decide(const Inventory& inventory, const Request& request, std::span<const Item> items,
              std::span<const Problem> refusals = {});

}  // namespace anydev::selection
