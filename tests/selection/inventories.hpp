#pragma once

#include <string>
#include <vector>

#include <anydev/device.hpp>

#include "errors.hpp"

// Machines written down as values, for the tests of selection as a pure function.
namespace anydev {

inline constexpr std::uint64_t gib = std::uint64_t{1} << 30U;

/// With 16 GiB, all free, and native f16 on each route.
inline DeviceInfo card(const std::vector<std::string>& routes, DeviceClass device_class = DeviceClass::discrete) {
  DeviceInfo info;
  info.name = "card " + routes.front();
  info.device_class = device_class;
  info.memory = {16 * gib, 16 * gib};
  for (const std::string& name : routes) {
    const Device device = Device::parse(name);
    info.routes.push_back({device, device_class, {.f16 = Support::native}, {.f64 = !device.is_wgpu()}});
  }
  return info;
}

/// Those devices and a CPU.
inline Inventory machine_with(std::vector<DeviceInfo> devices) {
  Inventory inventory;
  inventory.devices = std::move(devices);
  inventory.devices.push_back(card({"cpu"}, DeviceClass::cpu));
  inventory.linked = {Runtime::cuda, Runtime::hip, Runtime::metal, Runtime::wgpu, Runtime::cpu};
  return inventory;
}

/// The devices' names, or the error's reason.
inline std::string outcome(const Report& report) {
  if (report.error) return std::string(to_string(report.error->reason()));
  std::string names;
  for (const Device device : report.placement->devices) names += (names.empty() ? "" : " ") + device.to_string();
  return names;
}

inline std::string outcome(const Request& request, const Inventory& inventory) {
  return outcome(explain(request, inventory));
}

}  // namespace anydev
