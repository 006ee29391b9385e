#include "list.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/text.hpp"
#include "commands.hpp"

namespace anydev::cli {
namespace {

std::string describe_memory(const Memory& memory) {
  if (!memory.total) return "unknown";
  const auto gib = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 30U); };
  return fmt::format("{}{:.1f} GiB", memory.free ? fmt::format("{:.1f} of ", gib(*memory.free)) : "? of ",
                     gib(*memory.total));
}

std::string native_dtypes(const DTypeSupport& dtypes) {
  std::vector<std::string> names;
  for (const DType dtype : {DType::f32, DType::f16, DType::bf16}) {
    if (dtypes[dtype] == Support::native) names.emplace_back(to_string(dtype));
  }
  return base::join(names, " ");
}

// What goes under the name.
std::string particulars(const DeviceInfo& info) {
  std::vector<std::string> facts;
  if (!info.architecture.empty()) facts.push_back(info.architecture);
  if (info.may_be_duplicate) facts.emplace_back("perhaps one of the other cards");
  if (info.threads) facts.push_back(base::counted(*info.threads, "thread"));
  if (!info.pci.empty()) facts.push_back("pci:" + info.pci);
  return base::join(facts);
}

std::string describe_age(std::int64_t since) {
  const auto count = static_cast<std::int64_t>(std::difftime(std::time(nullptr), since) / 60);
  if (count < 1) return "under a minute";
  if (count < 120) return base::counted(count, "minute");
  return count / 60 < 48 ? base::counted(count / 60, "hour") : base::counted(count / 60 / 24, "day");
}

void add_users(Table& table, const DeviceInfo& info) {
  for (const Holder& holder : info.holders) {
    const std::string age = holder.since ? " for " + describe_age(*holder.since) : "";
    table.add({{}, {"leased to " + to_string(holder) + age, Style::warning}});
  }
  if (!info.holders.empty() || (info.processes.empty() && !info.has_unseen_user)) return;
  const std::string first = info.processes.empty() ? "an unseen process" : fmt::format("process {}", info.processes[0]);
  const std::string more = info.processes.size() > 1 ? fmt::format(" and {} more", info.processes.size() - 1) : "";
  table.add({{}, {"used by " + first + more, Style::warning}});
}

}  // namespace

Table device_table(const Inventory& inventory, std::size_t indent) {
  Table table(1, indent);
  table.add({{"DEVICE", Style::dim},
             {"NAME", Style::dim},
             {"CLASS", Style::dim},
             {"FREE MEMORY", Style::dim},
             {"NATIVE", Style::dim}});
  for (const DeviceInfo& info : inventory.devices) {
    const bool is_choice = !info.unavailable && info.device_class != DeviceClass::software;
    const Style style = is_choice ? Style::plain : Style::dim;
    table.add({{info.routes.front().device.to_string(), is_choice ? Style::good : Style::dim},
               {info.name, is_choice ? Style::bold : Style::dim},
               {std::string(to_string(info.device_class)), style},
               {describe_memory(info.memory), style},
               {native_dtypes(info.routes.front().dtypes), style}});

    std::vector<Device> others;
    for (std::size_t at = 1; at < info.routes.size(); ++at) others.push_back(info.routes[at].device);
    table.add({{},
               {particulars(info), Style::dim},
               {info.unavailable ? std::string(to_string(info.unavailable->reason)) : "", Style::warning},
               {info.memory.shared ? "shared with cpu" : "", Style::dim}});
    if (!others.empty()) table.add({{}, {"also " + base::join_names(others), Style::dim}});
    add_users(table, info);
  }
  return table;
}

Table problem_table(const Inventory& inventory) {
  Table table(2, 2);
  for (const DeviceInfo& info : inventory.devices) {
    if (info.unavailable) add_problem(table, *info.unavailable);
  }
  for (const Problem& problem : inventory.problems) add_problem(table, problem);
  return table;
}

int run_list(bool json) {
  const Inventory inventory = discover();
  if (json) {
    print_line(to_json(inventory));
  } else {
    device_table(inventory, 0).print();
    print_section("Not available", problem_table(inventory));
  }
  for (const std::string& note : inventory.notes) print_note(note);
  return status_done;
}

}  // namespace anydev::cli
