#pragma once

#include <array>
#include <string>
#include <vector>

#include <anydev/device/inventory.hpp>

namespace anydev::discovery {

/// In order of preference. Metal is first as it exists only where it is the native API.
inline constexpr std::array graphics_apis{GraphicsApi::msl, GraphicsApi::vulkan, GraphicsApi::dx12, GraphicsApi::gl,
                                          GraphicsApi::webgpu};

/// A physical device by one of its routes. It points into an inventory.
struct Candidate {
  const DeviceInfo* info;
  const Route* route;

  Device device() const { return route->device; }
};

/// Every route of every device, best first.
std::vector<Candidate> ranked(const Inventory& inventory);

/// What puts `worse` after `better`, as a phrase.
std::string why_after(Candidate worse, Candidate better);

/// Puts each device's routes, and then the devices, best first.
void sort_by_rank(std::vector<DeviceInfo>& devices);

}  // namespace anydev::discovery
