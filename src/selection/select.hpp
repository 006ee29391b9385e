#pragma once

#include <functional>

#include <anydev/device/placement.hpp>

#include "discovery/settings.hpp"

namespace anydev::selection {

/// Opens `placement.device`, or throws an `Error`.
using TryOpen = std::function<void(const Placement& placement)>;

/// `select` for a caller that goes on to open the device. It calls `try_open` with each candidate in turn, until one
/// does not throw; the others are in the result's `skipped`. Vendors' runtimes are asked in this process, so that their
/// start-up is paid once. Throws as `select` does.
Placement select_and_open(const Request& request, const TryOpen& try_open);

/// `select`, with these settings in place of the environment's. It logs nothing.
Placement select_with(const Request& request, discovery::Settings settings);

}  // namespace anydev::selection
