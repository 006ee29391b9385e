#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include <anydev/device/value.hpp>

namespace anydev {

/// What a device's name starts with: a runtime, or for wgpu an API. Each family numbers its own devices.
struct Family {
  Runtime runtime = Runtime::cpu;
  GraphicsApi api = GraphicsApi::automatic;

  /// Whether they are the same, or one is `wgpu` and the other one of its APIs.
  bool overlaps(Family other) const;
  auto operator<=>(const Family&) const = default;
};

/// A device's name in parts. Unlike a `Device`, it can hold an index that is too large.
struct DeviceName {
  Family family;
  Kind kind;
};

std::string_view to_string(Family family);
std::string to_string(const DeviceName& name);

// These take trimmed text in lower case.

std::optional<Family> parse_family(std::string_view text);
/// Digits alone. A number too large to hold becomes the largest, which no device has.
std::optional<std::size_t> parse_index(std::string_view text);
std::optional<DeviceName> parse_device_name(std::string_view text);

Family family_of(Device device);
DeviceName name_of(Device device);
/// Ignores the caller's byte.
std::optional<DeviceName> name_of(DeviceId id);
/// Empty if the runtime has no such kind, or the index is too large.
std::optional<Device> to_device(const DeviceName& name);

bool is_linked(Runtime runtime);
/// As `parse_runtime`, for an engine's runtime, which this build may lack.
Runtime parse_any_runtime(std::string_view text);

}  // namespace anydev
