#pragma once

#include <optional>
#include <vector>

#include <anydev/device/inventory.hpp>

#include "device/name.hpp"
#include "discovery/ranking.hpp"

namespace anydev::selection {

using discovery::Candidate;

/// What a device's name leads to in an inventory.
struct Lookup {
  std::optional<Candidate> match;
  /// All of that runtime, API and type, in their own order.
  std::vector<Candidate> peers;
};

Lookup look_up(const Inventory& inventory, const DeviceName& name);

/// Whether the problem stands between a user and that family's devices.
bool concerns(const Problem& problem, Family family);

/// Why `look_up` has no match: the driver's problem if there is one, else `no_such_device`.
Problem why_absent(const Inventory& inventory, const DeviceName& name);

}  // namespace anydev::selection
