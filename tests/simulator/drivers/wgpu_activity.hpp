#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

struct WGPUInstanceImpl;

// A test's view into the wgpu in disguise of its own process, from the symbol `wgpuSimulatedActivity`.
namespace simulated::wgpu {

enum class Fault {
  /// The real library is given something that it refuses.
  refusal,
  /// The same, reported in the words for a lack of memory.
  out_of_memory,
  /// The device is destroyed just before the call.
  loss,
};

struct Call {
  std::string symbol;
  bool can_be_refused;
};

struct Failure {
  /// The place that it will have in `Activity::calls`.
  std::size_t call;
  Fault fault;
};

struct Activity {
  std::vector<Call> calls;
  /// Emptied when it has happened.
  std::optional<Failure> failure;
  /// The objects of the latest instance that someone holds, by kind, as wgpu counts them. None is 0.
  std::map<std::string, std::size_t> (*live)();
};

/// Within the library: the instance that `live` asks.
extern WGPUInstanceImpl* latest_instance;

}  // namespace simulated::wgpu
