#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <anydev/error.hpp>

namespace anydev::discovery {

using Variables = std::map<std::string, std::string>;

/// What the environment says.
struct Settings {
  /// Those that bear on the choice and are set.
  Variables variables;
  std::chrono::duration<double> probe_timeout{30};
  std::optional<std::uint32_t> threads;
  std::optional<std::uint32_t> local_rank;
  /// How many ranks the launcher put on this machine.
  std::uint32_t local_ranks = 1;
  std::vector<std::string> notes;
  /// Set if a variable has a bad value; its setting then keeps the default.
  std::optional<Error> error;
};

Settings read_settings();
/// Throws the error.
Settings checked_settings();

}  // namespace anydev::discovery
