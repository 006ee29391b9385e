#pragma once

#include <memory>
#include <optional>

#include <anydev/device/info.hpp>

#include "drivers/wgpu.hpp"

namespace anydev::discovery {

using OwnedAdapter = std::unique_ptr<WGPUAdapterImpl, void (*)(WGPUAdapter)>;

/// Empty if it cannot compute. Throws `driver_error` if it does not answer.
std::optional<DeviceInfo> describe_adapter(const drivers::wgpu::Api& api, WGPUAdapter adapter);

/// The adapter, in this process, behind a name of the form `vulkan:N`. Throws `no_such_device` if it is not the device
/// that `info` describes.
OwnedAdapter find_adapter(const drivers::wgpu::Api& api, Device device, const DeviceInfo& info);

}  // namespace anydev::discovery
