#pragma once

#include <anydev/device/inventory.hpp>

#include "output.hpp"

namespace anydev::cli {

/// A row for each physical device, under a heading.
Table device_table(const Inventory& inventory, std::size_t indent);

/// Devices that are listed but cannot be chosen, then what could not be reached.
Table problem_table(const Inventory& inventory);

}  // namespace anydev::cli
