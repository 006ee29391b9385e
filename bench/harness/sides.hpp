#pragma once

// The runtimes that run workloads, each in a process of its own and on the same number of threads.

#include <functional>
#include <string>
#include <vector>

#include "harness/benchmark.hpp"
#include "workloads/workload.hpp"

namespace bench {

struct Side {
  std::string runtime;
  std::string setting;
  Command command;
  /// A file that it needs, and that `make bench` installs.
  std::string needs = {};
};

/// Each has several settings, of which the fastest that verifies stands for it.
std::vector<Side> pocl();
std::vector<Side> pocl_and_wgpu();

/// Times runs of a workload whose kernels are compiled and whose buffers are in place.
Case running(std::string name, std::function<Workload()> make, std::vector<Side> (*peers)(), Pace pace = {});

/// Times from the start of a process, whose kernel caches are empty, to its first result.
Case starting_cold(std::string name, std::function<Workload()> make, std::vector<Side> (*peers)());

}  // namespace bench
