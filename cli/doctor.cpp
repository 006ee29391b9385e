#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/library.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/settings.hpp"
#include "evidence.hpp"
#include "list.hpp"
#include "selftest.hpp"

namespace anydev::cli {
namespace {

Table versions(const Inventory& inventory) {
  const std::string helper = base::private_directory() / discovery::helper_name;
  Table table(1, 2);
  table.add({{"anydev"}, {fmt::format("{}, with {}", ANYDEV_VERSION, base::join_names(inventory.linked))}});
  table.add({{"system"}, {base::system_name()}});
  table.add({{"helper"}, {helper + (base::exists(helper) ? "" : " (missing)")}});
  for (const DriverInfo& driver : inventory.drivers) {
    table.add({{driver.name}, {driver.version.empty() ? driver.path : driver.version + ", " + driver.path}});
  }
  for (const auto& [name, value] : inventory.variables) table.add({{name}, {base::quote(value)}});
  return table;
}

struct Check {
  const DeviceInfo* info;
  const Route* route;
  Cell verdict = {"not checked", Style::dim};
  std::string words = {};
};

void judge(Check& check, const base::Outcome& outcome) {
  const std::string said = outcome.reply.value_or("");
  if (outcome.exit_status == self_test_unsupported) {
    check.words = said.empty() ? "this build cannot run kernels there" : said;
  } else if (outcome.exit_status == self_test_passed) {
    check.verdict = {"passed", Style::good};
    check.words = said;
  } else {
    check.verdict = {std::string(to_string(Reason::self_test_failed)), Style::bad};
    check.words = !outcome.start_error.empty() ? "the test cannot start: " + outcome.start_error
                  : outcome.timed_out          ? "the test did not finish in time"
                  : said.empty()               ? "the test " + outcome.ending()
                                               : said;
  }
}

// Runs the known-answer kernels on each route: cards side by side, and a card's routes in turn, as it may be exclusive.
std::vector<Check> check_kernels(const Inventory& inventory) {
  std::vector<Check> checks;
  for (const DeviceInfo& info : inventory.devices) {
    for (const Route& route : info.routes) checks.push_back({&info, &route});
  }
  const std::string program = base::private_directory() / "anydev-selftest";
  const bool installed = base::exists(program);
  base::keep_exit_statuses();

  for (std::ptrdiff_t turn = 0; turn < std::ssize(checks); ++turn) {
    std::vector<Check*> running;
    std::vector<base::Command> commands;
    for (Check& check : checks) {
      if (check.route - check.info->routes.data() != turn) continue;
      if (!installed) {
        check.words = "the kernel compiler is not installed";
      } else if (check.info->unavailable) {
        check.words = fmt::format("it is {}", to_string(check.info->unavailable->reason));
      } else {
        running.push_back(&check);
        commands.push_back({{program, check.route->device.to_string()}});
      }
    }
    const auto outcomes = base::run_all(commands, discovery::read_settings().probe_timeout);
    for (std::size_t at = 0; at < running.size(); ++at) judge(*running[at], outcomes[at]);
  }
  return checks;
}

Table check_table(const std::vector<Check>& checks) {
  Table table(1, 2);
  for (const Check& check : checks) {
    const std::string verdict = check.verdict.text + (check.words.empty() ? "" : ": " + check.words);
    table.add({{check.route->device.to_string()}, {verdict, check.verdict.style}});
    table.add({{}, {check.route->driver, Style::dim}});
  }
  return table;
}

Table choice(const Inventory& inventory) {
  const Report report = explain({}, inventory);
  Table table(1, 2);
  table.add({{"auto"}, {report.placement ? report.placement->summary() : report.error->what()}});
  return table;
}

}  // namespace

int run_doctor() {
  const Inventory inventory = discover();
  const std::vector<Check> checks = check_kernels(inventory);
  print_line("anydev doctor");
  print_section("Versions and settings", versions(inventory));
  print_section("Devices", device_table(inventory, 2));
  print_section("Known-answer kernels", check_table(checks));
  print_section("What each runtime has been tested on", evidence_table());
  print_section("Not available", problem_table(inventory));
  print_section("Choice", choice(inventory));
  Table notes(0, 2);
  for (const std::string& note : inventory.notes) notes.add({{note}});
  print_section("Notes", notes);

  // Hiding a card is somebody's choice, and a software adapter is not hardware.
  const auto is_fault = [](const Problem& problem) { return problem.blocks_gpu && problem.reason != Reason::hidden; };
  const auto has_failed = [](const Check& check) {
    return check.verdict.style == Style::bad && check.info->device_class != DeviceClass::software;
  };
  const auto faults = std::count_if(inventory.problems.begin(), inventory.problems.end(), is_fault) +
                      std::count_if(checks.begin(), checks.end(), has_failed);
  print_line(faults == 0
                 ? "\nNo fault was found in any hardware."
                 : fmt::format("\nHardware is present that does not work: {}.", base::counted(faults, "fault")));
  return faults == 0 ? status_done : status_no_device;
}

}  // namespace anydev::cli
