#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <anydev/device/info.hpp>
#include <anydev/device/runtime.hpp>

namespace anydev {

/// A driver library that was loaded.
struct DriverInfo {
  std::string name;
  std::string path;
  std::string version = {};

  bool operator==(const DriverInfo&) const = default;
};

/// All that selection knows of a machine.
struct Inventory {
  /// Best first.
  std::vector<DeviceInfo> devices;
  /// What could not be reached. Those that block a GPU come first.
  std::vector<Problem> problems;
  std::vector<Runtime> linked;
  std::vector<DriverInfo> drivers;
  /// The environment variables that bear on the choice, of those that are set.
  std::map<std::string, std::string> variables;
  /// This process's rank on its machine, if a launcher gave it one.
  std::optional<std::uint32_t> local_rank;
  /// Remarks on how it was gathered.
  std::vector<std::string> notes;

  bool operator==(const Inventory&) const = default;
};

/// Asks every linked runtime now, each in a helper process under `ANYDEV_PROBE_TIMEOUT`. The caller gets no GPU
/// context, stays safe to fork, and outlives a driver that crashes or hangs. Throws only `invalid_argument`, for a bad
/// environment variable.
Inventory discover();

/// What `anydev list --json` prints.
std::string to_json(const Inventory& inventory);

/// Reads that back. Throws `invalid_argument`, naming the place.
Inventory parse_inventory(std::string_view json);

}  // namespace anydev
