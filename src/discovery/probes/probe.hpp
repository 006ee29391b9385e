#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <anydev/device/inventory.hpp>

#include "device/name.hpp"

// A probe asks one driver. Its answer is an inventory whose devices have one route each.
namespace anydev::discovery {

/// The helper program's name, and where it writes its answer, as one line of JSON.
inline constexpr const char* helper_name = "anydev-probe";
inline constexpr int helper_descriptor = 3;

struct Question {
  Family family;
  /// What `Probe::find_library` gave.
  std::string library;
  /// The process that wants to know. A card that it holds itself is not busy.
  std::uint32_t caller = 0;
  /// Whether free memory and owners are worth loading another library for.
  bool with_load = true;
  /// Whether this process ends with the answer, so that shutting a driver down would only keep the caller waiting.
  bool is_helper = false;
};

struct Probe {
  Family family;
  /// Empty if the driver is absent. It loads nothing, so any process may call it.
  std::optional<std::string> (*find_library)();
  /// Null for another system's API, whose absence is not worth a word.
  const char* absent_detail;
  const char* absent_remedy;
  /// Loads the driver into this process. May throw an `Error`.
  Inventory (*ask)(const Question& question);
};

extern const Probe cuda_probe;
extern const Probe hip_probe;
extern const Probe metal_probe;
extern const Probe vulkan_probe;
extern const Probe msl_probe;
extern const Probe dx12_probe;
extern const Probe gl_probe;

/// Those of this build.
std::vector<const Probe*> probes();

/// Asks in this process; an `Error` becomes a problem.
Inventory answer(const Question& question);

/// An answer as one line, for the helper to give.
std::string write_reply(const Inventory& answer);
/// Reads that back. Throws `invalid_argument` unless each device has one route, of that family.
Inventory read_reply(Family family, std::string_view reply);

/// An answer with nothing but the problem.
Inventory failure(Problem problem);

}  // namespace anydev::discovery
