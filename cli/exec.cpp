#include <fmt/core.h>

#include <map>

#include "base/launcher.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "discovery/lease_board.hpp"
#include "output.hpp"

namespace anydev::cli {
namespace {

Seconds parse_time(const std::string& typed) {
  const std::map<std::string, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  const std::string text = base::folded(typed);
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = base::parse_decimal(text.substr(0, end));
  const auto unit = units.find(base::folded(text.substr(end)));
  if (number && unit != units.end()) return Seconds(*number * unit->second);
  throw Error(Reason::invalid_argument, base::quote(typed) + " is not a time", "write it like 90s, 10m or 2h");
}

Lease take_lease(const ExecOptions& options) {
  Request request(options.request);
  request.count = parse_positive(options.count, "count");
  request.min_memory = parse_memory_size(options.min_memory);

  LeaseOptions terms{.share = options.share, .label = discovery::label_for(options.command)};
  if (options.wait) terms.wait = *options.wait == "true" ? LeaseOptions::forever : parse_time(*options.wait);
  if (options.timeout) terms.wait = parse_time(*options.timeout);
  terms.on_wait = [&](const std::string& obstacles) {
    print_note(fmt::format("waiting for {}: {}", base::counted(request.count, "GPU"), obstacles));
  };
  return lease(request, terms);
}

int refuse_command(const ExecOptions& options, std::error_code error) {
  const std::string& name = options.command.front();
  const bool is_missing = error == std::errc::no_such_file_or_directory;
  std::string hint;
  if (is_missing && name.find_first_of(" =") != std::string::npos) {
    hint = "; no shell reads it, so for a shell's line write sh -c '...'";
  } else if (is_missing && options.wait && base::leading_unsigned(name)) {
    hint = "; to limit the wait, write --timeout " + name;
  }
  print_note(fmt::format("{} cannot be run: {}{}", base::quote(name), error.message(), hint));
  return is_missing ? status_not_found : status_cannot_run;
}

}  // namespace

// This process becomes the command, so signals, the terminal and the exit status need no passing on.
int run_exec(const ExecOptions& options) {
  try {
    if (options.command.empty()) {
      throw Error(Reason::invalid_argument, "there is no command to run", "write: anydev exec -- python train.py");
    }
    // A misspelt command must not cost a night in the queue.
    if (const auto error = base::check_program(options.command.front())) return refuse_command(options, error);
    Lease lease = take_lease(options);
    if (const auto& lost = lease.placement().lost_gpu) print_note("using the CPU: " + lost->detail);
    for (const std::string& note : lease.placement().notes) print_note(note);
    const auto variables = lease.environment();
    lease.hold_across_exec();
    return refuse_command(options, base::become(options.command, variables));
  } catch (const Error& error) {
    report_error(error);
    return status_exec_failed;
  }
}

}  // namespace anydev::cli
