#include "base/cpu_topology.hpp"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <string>

#include "base/files.hpp"
#include "base/macos.hpp"
#include "base/text.hpp"

namespace anydev::base {
namespace {

constexpr std::size_t most_cpus = 65536;

#ifndef __APPLE__

std::vector<std::uint32_t> affinity() {
  for (std::size_t capacity = CPU_SETSIZE; capacity <= most_cpus; capacity *= 2) {
    std::vector<cpu_set_t> mask(capacity / CPU_SETSIZE);
    const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, mask.data()) != 0) {
      if (errno == EINVAL) continue;  // The kernel has more CPUs than the mask holds.
      break;
    }
    std::vector<std::uint32_t> cpus;
    for (std::uint32_t cpu = 0; cpu < capacity; ++cpu) {
      if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.push_back(cpu);
    }
    return cpus;
  }
  return parse_cpu_list(read_text("/sys/devices/system/cpu/online"));
}

std::string cpu_file(std::uint32_t cpu, const char* name) {
  return "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/" + name;
}

// One CPU for each physical core.
std::vector<std::uint32_t> first_of_each_core(const std::vector<std::uint32_t>& cpus) {
  std::vector<std::uint32_t> firsts;
  std::set<std::uint32_t> seen;
  for (const std::uint32_t cpu : cpus) {
    if (seen.contains(cpu)) continue;
    firsts.push_back(cpu);
    for (const auto sibling : parse_cpu_list(read_text(cpu_file(cpu, "topology/thread_siblings_list")))) {
      seen.insert(sibling);
    }
  }
  return firsts;
}

std::size_t count_performance_cores(const std::vector<std::uint32_t>& cores) {
  if (const auto intel = parse_cpu_list(read_text("/sys/devices/cpu_core/cpus")); !intel.empty()) {
    return std::count_if(cores.begin(), cores.end(),
                         [&](std::uint32_t core) { return std::ranges::contains(intel, core); });
  }

  // Arm rates each core. Kinds come in blocks, so equal ends mean one kind, and spare a large server many reads.
  const auto capacity = [](std::uint32_t core) { return read_number(cpu_file(core, "cpu_capacity")).value_or(0); };
  constexpr std::size_t largest_mixed_chip = 32;
  if (cores.size() > largest_mixed_chip && capacity(cores.front()) == capacity(cores.back())) return cores.size();
  std::vector<std::uint64_t> capacities(cores.size());
  std::transform(cores.begin(), cores.end(), capacities.begin(), capacity);
  // Prime and big cores differ a little, and both count.
  const std::uint64_t bar = *std::max_element(capacities.begin(), capacities.end()) * 3 / 4;
  return std::count_if(capacities.begin(), capacities.end(), [&](std::uint64_t each) { return each >= bar; });
}

#endif

}  // namespace

std::vector<std::uint32_t> parse_cpu_list(std::string_view text) {
  std::vector<std::uint32_t> cpus;
  for (const std::string_view range : split(text, ',')) {
    const auto ends = split(range, '-');
    const auto first = parse_unsigned(ends.front());
    const auto last = parse_unsigned(ends.back());
    if (!first || !last || *last >= most_cpus) continue;
    if (cpus.size() + *last >= most_cpus + *first) return {};
    for (auto cpu = *first; cpu <= *last; ++cpu) cpus.push_back(static_cast<std::uint32_t>(cpu));
  }
  return cpus;
}

#ifdef __APPLE__

std::size_t online_cpus() { return system_number("hw.logicalcpu"); }

CpuTopology cpu_topology() {
  const auto count = [](const char* name) { return static_cast<std::uint32_t>(system_number(name)); };
  const std::uint32_t cores = count("hw.physicalcpu");
  const std::uint32_t performance = count("hw.perflevel0.physicalcpu");
  return {.cpus = count("hw.logicalcpu"), .cores = cores, .performance_cores = performance > 0 ? performance : cores};
}

#else

std::size_t online_cpus() { return parse_cpu_list(read_text("/sys/devices/system/cpu/online")).size(); }

CpuTopology cpu_topology() {
  const auto cpus = affinity();
  if (cpus.empty()) return {};
  const auto cores = first_of_each_core(cpus);
  const std::size_t performance = count_performance_cores(cores);
  return {.cpus = static_cast<std::uint32_t>(cpus.size()),
          .cores = static_cast<std::uint32_t>(cores.size()),
          .performance_cores = static_cast<std::uint32_t>(performance > 0 ? performance : cores.size())};
}

#endif

}  // namespace anydev::base
