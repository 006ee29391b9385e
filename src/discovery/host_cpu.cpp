#include "discovery/host_cpu.hpp"

#include <algorithm>

#include "base/control_group.hpp"
#include "base/cpu_topology.hpp"

namespace anydev::discovery {
namespace {

std::uint32_t default_threads(const base::CpuTopology& topology, const base::ControlGroups& groups,
                              std::uint32_t local_ranks) {
  std::uint32_t threads = topology.performance_cores;
  if (const auto quota = groups.cpu_quota(); quota && *quota < threads) threads = static_cast<std::uint32_t>(*quota);

  if (local_ranks > 1) {
    // A rank that its launcher bound to part of the job's CPUs has its share already.
    const std::size_t in_group = base::parse_cpu_list(groups.cpuset()).size();
    if (topology.cpus >= (in_group > 0 ? in_group : base::online_cpus())) threads /= local_ranks;
  }
  return std::max(threads, 1U);
}

}  // namespace

DeviceInfo host_cpu(const Settings& settings) {
  const base::CpuFeatures& features = base::cpu_features();
  const base::CpuTopology topology = base::cpu_topology();
  const base::ControlGroups groups;
  const base::MemoryBudget memory = groups.memory();

  DeviceInfo cpu;
  cpu.name = base::cpu_model();
  cpu.device_class = DeviceClass::cpu;
  cpu.architecture = to_string(features.level);
  cpu.instruction_sets = features.extensions;
  cpu.memory = {.total = memory.total, .free = memory.free};
  cpu.cores = topology.cores;
  cpu.threads = settings.threads ? *settings.threads : default_threads(topology, groups, settings.local_ranks);
  cpu.routes = {{.device = Device::cpu(),
                 .device_class = DeviceClass::cpu,
                 .dtypes = {.f16 = features.f16 ? Support::native : Support::emulated,
                            .bf16 = features.bf16 ? Support::native : Support::emulated},
                 .features = {.f64 = true, .atomics64 = true}}};
  return cpu;
}

}  // namespace anydev::discovery
