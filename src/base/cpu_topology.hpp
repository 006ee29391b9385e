#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace anydev::base {

/// The CPUs that the calling thread may run on.
struct CpuTopology {
  /// Logical CPUs in the affinity mask.
  std::uint32_t cpus = 1;
  std::uint32_t cores = 1;
  /// All of `cores`, unless the mask holds both performance and efficiency cores.
  std::uint32_t performance_cores = 1;
};

CpuTopology cpu_topology();

/// How many CPUs the machine has online; 0 if unknown.
std::size_t online_cpus();

/// Reads the kernel's "0-3,8".
std::vector<std::uint32_t> parse_cpu_list(std::string_view text);

}  // namespace anydev::base
