#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace anydev::base {

inline constexpr std::size_t longest_reply = std::size_t{4} << 20U;

struct Command {
  /// The program's path, then its arguments. No shell is involved.
  std::vector<std::string> arguments;
  /// The program writes one line to this descriptor. Its standard streams lead nowhere otherwise.
  int reply_descriptor = 1;
};

struct Outcome {
  /// Why it could not be started; empty if it was.
  std::string start_error;
  /// Its first line, without the newline; empty if it wrote nothing.
  std::optional<std::string> reply;
  bool timed_out = false;
  /// It wrote over `longest_reply` bytes without ending the line, and was not heard out.
  bool said_too_much = false;
  /// Neither is known if the host program ignores SIGCHLD, or reaps children itself.
  std::optional<int> exit_status;
  std::optional<int> signal;

  /// "was killed by signal 11 (Segmentation fault)".
  std::string ending() const;
};

/// Runs the commands side by side, and kills those that outlast the deadline. It is safe in any thread of any host
/// program, and leaves no child or descriptor behind.
std::vector<Outcome> run_all(const std::vector<Command>& commands, std::chrono::duration<double> deadline);

/// For a program of our own, whose parent may have had it ignore SIGCHLD: makes outcomes have their exit statuses.
void keep_exit_statuses();

/// "Linux 6.1.0 x86_64".
std::string system_name();
bool is_terminal(std::FILE* stream);

std::uint32_t process_id();
/// Empty if it cannot be seen.
std::string process_name(std::uint32_t id);
/// False if it has ended, or is in another container.
bool process_exists(std::uint32_t id);
/// This program's name and arguments.
std::vector<std::string> own_arguments();
/// The name, or failing that the number.
std::string user_name(std::uint32_t id);

/// For a helper program, first thing: it dies with its parent, dumps no core, and keeps the descriptor to itself.
void become_helper(int reply_descriptor);
/// Writes the line and exits at once, as drivers' exit handlers can hang.
[[noreturn]] void reply_and_exit(int reply_descriptor, const std::string& line);

}  // namespace anydev::base
