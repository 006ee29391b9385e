#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <anydev/device/runtime.hpp>

namespace anydev {

/// A device in four bytes, the same in every build.
struct DeviceId {
  /// Bits of `type_id`: the runtime's own device type, the runtime, and a byte that is the caller's to use.
  static constexpr std::uint16_t type_mask = 0x001F;
  static constexpr std::uint16_t runtime_mask = 0x00E0;
  static constexpr std::uint16_t outer_mask = 0xFF00;
  static constexpr int runtime_shift = 5;

  std::uint16_t type_id = 0;
  /// The index; for a wgpu adapter, `api * 8192 + index`.
  std::uint16_t index_id = 0;

  auto operator<=>(const DeviceId&) const = default;
};

/// The largest index of a wgpu adapter. Other devices go up to 65535.
inline constexpr std::size_t max_adapter_index = 8191;

/// Empty if the runtime bits name no runtime.
constexpr std::optional<Runtime> runtime_of(DeviceId id) {
  const int number = (id.type_id & DeviceId::runtime_mask) >> DeviceId::runtime_shift;
  return number <= static_cast<int>(Runtime::cpu) ? std::optional(static_cast<Runtime>(number)) : std::nullopt;
}

/// Keeps only the runtime's own device type, and the index.
constexpr DeviceId strip(DeviceId id) {
  return {static_cast<std::uint16_t>(id.type_id & DeviceId::type_mask), id.index_id};
}

/// Writes the runtime bits and leaves the rest.
constexpr DeviceId stamp(Runtime runtime, DeviceId id) {
  const int bits = static_cast<int>(runtime) << DeviceId::runtime_shift;
  return {static_cast<std::uint16_t>((id.type_id & ~DeviceId::runtime_mask) | bits), id.index_id};
}

}  // namespace anydev
