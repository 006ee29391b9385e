#pragma once

#include <vector>

#include <anydev/device/inventory.hpp>

namespace anydev::discovery {

/// The Vulkan loader's physical devices in its own order, with name, class, ids and memory, and no routes. The loader
/// is added to `answer`'s drivers. Throws an `Error`.
std::vector<DeviceInfo> vulkan_identities(Inventory& answer);

}  // namespace anydev::discovery
