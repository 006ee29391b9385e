#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <anydev/device.hpp>

namespace anydev::cli {

inline constexpr int status_done = 0;
inline constexpr int status_no_device = 1;
inline constexpr int status_bad_usage = 2;

/// The flags of `select`, as typed.
struct SelectOptions {
  std::string request;
  std::string dtype = "auto";
  std::optional<std::string> trained_in;
  std::string units = "all";
  std::string min_memory = "0";
  std::string count = "1";
  std::vector<std::string> needs;
  std::optional<std::string> engine;
  std::optional<std::string> inventory;
  bool explain = false;
  bool json = false;
};

/// `exec` leaves all other statuses to its command, as `env` does.
inline constexpr int status_exec_failed = 125;
inline constexpr int status_cannot_run = 126;
inline constexpr int status_not_found = 127;

/// The flags of `exec`, as typed.
struct ExecOptions {
  std::string request;
  std::string count = "1";
  std::string min_memory = "0";
  /// "true" for a bare `--wait`, or the time of `--wait=10m`.
  std::optional<std::string> wait;
  std::optional<std::string> timeout;
  bool share = false;
  std::vector<std::string> command;
};

/// Throws `invalid_argument`, saying that the text is not `what`.
std::uint64_t parse_positive(std::string_view text, std::string_view what);

// Each returns the exit status.
int run_doctor();
int run_exec(const ExecOptions& options);
int run_list(bool json);
int run_select(const SelectOptions& options);

}  // namespace anydev::cli
