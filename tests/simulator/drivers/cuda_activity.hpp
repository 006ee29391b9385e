#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// A test's view into the simulated CUDA, HIP or hiprtc of its own process, from the symbol `cuSimulatedActivity`,
// `hipSimulatedActivity` or `hiprtcSimulatedActivity`.
namespace simulated::cuda {

struct Launch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  /// PTX, or HIP's text.
  std::string code;
  /// As many bytes as the code declares.
  std::vector<std::byte> parameter;
  std::uintptr_t stream = 0;

  template <class T>
  T field(std::size_t offset) const {
    T value;
    std::memcpy(static_cast<void*>(&value), &parameter.at(offset + sizeof(T) - 1) + 1 - sizeof(T), sizeof(T));
    return value;
  }
};

struct Failure {
  std::string symbol;
  /// Which of its calls from now, from 1.
  std::ptrdiff_t number;
  int result;
};

struct Activity {
  std::vector<std::string> calls;
  /// In the order in which they ran. Work runs only once something waits for it.
  std::vector<Launch> launches;
  /// What a real driver refuses, or leaves undefined.
  std::vector<std::string> misuses;
  /// By kind: "context", "memory", "pinned", "stream", "event", "module", "graph", "executable". None is 0.
  std::map<std::string, int> live;

  /// Emptied when it has happened.
  std::optional<Failure> failure;
  /// Runs the code, or stands in for it; a device address is one of the host. A result other than 0 is a sticky error.
  std::function<int(const Launch&)> kernel;

  /// Notes a call, and gives the result that a test has injected for it, or 0.
  int note(const char* symbol) {
    calls.emplace_back(symbol);
    if (!failure || failure->symbol != symbol || --failure->number > 0) return 0;
    return std::exchange(failure, std::nullopt)->result;
  }
};

}  // namespace simulated::cuda
