#pragma once

#include <vector>

#include "discovery/ranking.hpp"
#include "selection/grammar.hpp"

namespace anydev::selection {

/// What kept GPUs out of the inventory, as far as it bears on the item, most telling first. If the item `matched` no
/// GPU at all, this is the whole explanation, and is never empty.
std::vector<Problem> context_of(const Inventory& inventory, const Item& item, bool matched);

Problem software_adapter(discovery::Candidate candidate);

}  // namespace anydev::selection
