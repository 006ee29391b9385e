#pragma once

#include <vector>

#include "discovery/merge.hpp"

// What no single driver can say, and the whole inventory can.
namespace anydev::discovery {

/// Marks the cards that a vendor's mask hides, and that wgpu shows all the same.
void mark_hidden(Inventory& inventory, const Answers& answers);

/// Gives each card on the bus that no route reaches a problem which names it.
void add_unreached(Inventory& inventory, const Answers& answers, const std::vector<base::BusGpu>& bus);

}  // namespace anydev::discovery
