#include "base/control_group.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/macos.hpp"
#include "base/text.hpp"

namespace anydev::base {
namespace {

// The kernel writes a blank in a mount's path as \040.
std::string unescape(std::string_view field) {
  std::string result;
  while (!field.empty()) {
    const auto code = field.front() == '\\' && field.size() >= 4 ? parse_unsigned(field.substr(1, 3), 8) : std::nullopt;
    result += code ? static_cast<char>(*code) : field.front();
    field.remove_prefix(code ? 4 : 1);
  }
  return result;
}

// From lines of "id:controllers:path". The controller "" asks for v2's.
std::optional<std::string> group_path(std::string_view membership, std::string_view controller) {
  for (const std::string_view line : split(membership, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() >= 3 && std::ranges::contains(split(fields[1], ','), controller)) {
      return std::string(line.substr(fields[0].size() + fields[1].size() + 2));
    }
  }
  return std::nullopt;
}

template <class Number>
void lower_to(std::optional<Number>& limit, Number value) {
  limit = std::min(limit.value_or(value), value);
}

}  // namespace

ControlGroups::ControlGroups() : ControlGroups(read_text("/proc/self/cgroup"), read_text("/proc/self/mountinfo")) {}

ControlGroups::Lineage ControlGroups::lineage(std::string_view controller) const {
  auto path = group_path(membership_, controller);
  Lineage result{.v1 = path.has_value(), .directories = {}};
  if (!path) path = group_path(membership_, "");
  if (!path || path->size() > longest_path) return result;

  for (const std::string_view line : split(mounts_, '\n')) {
    if (!line.contains(result.v1 ? " - cgroup " : " - cgroup2 ")) continue;
    const auto fields = split(line, ' ');
    if (fields.size() < 5 || (result.v1 && !std::ranges::contains(split(fields.back(), ','), controller))) continue;

    // A container sees only its own part of the tree, whose root is then the nearest group that it can read.
    const std::string root = fields[3] == "/" ? "" : unescape(fields[3]);
    const bool inside = (*path + "/").starts_with(root + "/") && !path->contains("/..");
    const std::string mount_point = unescape(fields[4]);
    result.directories.clear();
    for (std::string below = inside ? path->substr(root.size()) : ""; below.size() > 1;
         below.resize(below.rfind('/'))) {
      result.directories.push_back(mount_point + below);
    }
    result.directories.push_back(mount_point);
    if (inside) break;
  }
  return result;
}

std::optional<double> ControlGroups::cpu_quota() const {
  std::optional<double> least;
  const Lineage groups = lineage("cpu");
  for (const std::string& group : groups.directories) {
    const std::string text = read_text(group + (groups.v1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
    const auto quota = leading_unsigned(text);  // "max" and "-1" mean none.
    if (!quota) continue;
    const auto period = groups.v1 ? read_number(group + "/cpu.cfs_period_us") : parse_unsigned(split(text, ' ').back());
    if (period > 0U) lower_to(least, static_cast<double>(*quota) / static_cast<double>(*period));
  }
  return least;
}

std::string ControlGroups::cpuset() const {
  const Lineage groups = lineage("cpuset");
  for (const std::string& group : groups.directories) {
    std::string cpus = read_text(group + (groups.v1 ? "/cpuset.effective_cpus" : "/cpuset.cpus.effective"));
    if (!cpus.empty()) return cpus;
  }
  return {};
}

MemoryBudget ControlGroups::memory() const {
  const std::string machine = read_text("/proc/meminfo");
  MemoryBudget budget;
  if (const auto kib = keyed_number(machine, "MemTotal:")) budget.total = *kib * 1024;
  if (const auto kib = keyed_number(machine, "MemAvailable:")) budget.free = *kib * 1024;
#ifdef __APPLE__
  if (const std::uint64_t bytes = system_number("hw.memsize")) budget.total = bytes;
#endif
  // v1 writes "no limit" as a number near 2^63.
  const std::uint64_t physical = budget.total.value_or(std::uint64_t{1} << 62U);

  const Lineage groups = lineage("memory");
  for (const std::string& group : groups.directories) {
    const auto limit = read_number(group + (groups.v1 ? "/memory.limit_in_bytes" : "/memory.max"));
    if (!limit || *limit >= physical) continue;
    const auto usage = read_number(group + (groups.v1 ? "/memory.usage_in_bytes" : "/memory.current")).value_or(0);
    const auto cache =
        keyed_number(read_text(group + "/memory.stat"), groups.v1 ? "total_inactive_file" : "inactive_file");
    const std::uint64_t held = usage - std::min(usage, cache.value_or(0));
    lower_to(budget.total, *limit);
    lower_to(budget.free, *limit - std::min(*limit, held));
  }
  return budget;
}

}  // namespace anydev::base
