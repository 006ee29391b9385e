#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "discovery/limits.hpp"
#include "discovery/settings.hpp"
#include "output.hpp"

namespace anydev::cli {

std::uint64_t parse_positive(std::string_view text, std::string_view what) {
  const auto number = base::parse_unsigned(base::trim(text));
  if (number > 0U) return *number;
  throw Error(Reason::invalid_argument, fmt::format("{} is not a {}", base::quote(text), what),
              "give a whole number, from 1");
}

namespace {

using discovery::largest_inventory;

void add_need(Features& needs, const std::string& typed) {
  const std::string text = base::folded(typed);
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : text.substr(equals + 1);
  if (text == "f64") {
    needs.f64 = true;
  } else if (text == "atomics64") {
    needs.atomics64 = true;
  } else if (name == "block") {
    needs.block_size = parse_positive(value, "block size");
  } else if (name == "shared") {
    needs.shared_memory = parse_memory_size(value);
  } else if (name == "buffer") {
    needs.buffer_size = parse_memory_size(value);
  } else {
    throw Error(Reason::invalid_argument, base::quote(typed) + " is not a feature",
                "use f64, atomics64, block=1024, shared=48KiB or buffer=4GiB");
  }
}

Request make_request(const SelectOptions& options) {
  Request request(options.request);
  request.dtype = parse_dtype_choice(options.dtype);
  if (options.trained_in) request.trained_in = parse_dtype(*options.trained_in);
  request.units = parse_compute_units(options.units);
  request.min_memory = parse_memory_size(options.min_memory);
  request.count = parse_positive(options.count, "count");
  for (const std::string& need : options.needs) add_need(request.needs, need);
  if (options.engine) request.engine = engine_for(parse_engine_kind(*options.engine));
  return request;
}

Inventory load_inventory(const std::string& path) {
  std::error_code error;
  const std::string text = path == "-" ? base::read_standard_input(largest_inventory, error)
                                       : base::read_file(path, largest_inventory, error);
  if (error) {
    const bool too_large = error == std::errc::file_too_large;
    throw Error(Reason::invalid_argument,
                fmt::format("the inventory {} cannot be read: {}", base::quote(path),
                            too_large ? "it is over " + base::format_bytes(largest_inventory) : error.message()));
  }
  Inventory inventory = parse_inventory(text);

  // So that "what would rank 3 get?" can be asked of a saved machine.
  const discovery::Settings here = discovery::checked_settings();
  if (const auto device = here.variables.find("ANYDEV_DEVICE"); device != here.variables.end()) {
    inventory.variables[device->first] = device->second;
    inventory.notes.emplace_back("ANYDEV_DEVICE is taken from this environment, not from the inventory");
  }
  if (here.local_rank) {
    inventory.local_rank = here.local_rank;
    inventory.notes.emplace_back("the local rank is taken from this environment, not from the inventory");
  }
  return inventory;
}

Report make_report(const SelectOptions& options) {
  try {
    const Request request = make_request(options);
    if (options.inventory) return explain(request, load_inventory(*options.inventory));
    // A verdict on every candidate needs every runtime, even those that cannot change the choice.
    return options.explain ? explain(request, discover()) : explain(request);
  } catch (const Error& error) {
    return {.placement = {}, .error = error, .skipped = {}};
  }
}

// What goes to standard output for a report; empty if nothing does.
std::string result_text(const Report& report, bool json) {
  const auto kind = report.placement ? report.placement->request.engine.kind : std::nullopt;
  if (json) return kind ? to_json(report, *kind) : to_json(report);
  if (kind) return handoff_text(*report.placement, *kind);
  std::vector<std::string> names;
  if (report.placement) {
    for (const Device device : report.placement->devices) names.push_back(device.to_string());
  }
  return base::join(names, "\n");
}

Table verdicts(const Report& report) {
  Table table(2, 2);
  if (report.placement) {
    const Placement& placement = *report.placement;
    table.add({{placement.device.to_string(), Style::good},
               {"chosen", Style::good},
               {fmt::format("{}, in {}: {}", placement.info.name, to_string(placement.dtype), placement.why)}});
    for (std::size_t at = 1; at < placement.devices.size(); ++at) {
      table.add({{placement.devices[at].to_string(), Style::good}, {"chosen", Style::good}});
    }
    for (const RunnerUp& other : placement.runners_up) {
      table.add({{other.device.to_string()}, {"fits"}, {other.name + ": " + other.why}});
    }
  }
  for (const Problem& problem : report.skipped) add_problem(table, problem);
  return table;
}

}  // namespace

int run_select(const SelectOptions& options) {
  Report report = make_report(options);
  std::string result;
  try {
    result = result_text(report, options.json);
  } catch (const Error& error) {
    report = {.placement = {}, .error = error, .skipped = report.skipped};
    result = result_text(report, options.json);
  }
  if (!result.empty()) print_line(result);
  // What is printed for an engine is read by a program, or run by a shell.
  if (options.explain && !options.json) print_section("Candidates", verdicts(report), options.engine ? stderr : stdout);
  if (report.error) return report_error(*report.error);

  if (const auto& lost = report.placement->lost_gpu) {
    print_note(fmt::format("using the CPU: {}", Error(lost->reason, lost->detail, lost->remedy).what()));
  }
  for (const std::string& note : report.placement->notes) print_note(note);
  return status_done;
}

}  // namespace anydev::cli
