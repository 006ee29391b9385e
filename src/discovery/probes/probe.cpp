#include "discovery/probes/probe.hpp"

#include "discovery/problems.hpp"

namespace anydev::discovery {

std::vector<const Probe*> probes() {
  return {
#if ANYDEV_CUDA
      &cuda_probe,
#endif
#if ANYDEV_HIP
      &hip_probe,
#endif
#if ANYDEV_METAL
      &metal_probe,
#endif
#if ANYDEV_WGPU
      &vulkan_probe, &msl_probe, &dx12_probe, &gl_probe,
#endif
  };
}

Inventory answer(const Question& question) {
  try {
    for (const Probe* probe : probes()) {
      if (probe->family == question.family) return probe->ask(question);
    }
    return failure(not_linked(question.family.runtime, linked_runtimes()));
  } catch (const Error& error) {
    Problem problem = to_problem(std::string(to_string(question.family)), error);
    // Only NVIDIA's library comes with a card; the others are often installed without one.
    problem.blocks_gpu = question.family.runtime == Runtime::cuda;
    return failure(problem);
  }
}

Inventory failure(Problem problem) {
  Inventory inventory;
  inventory.problems.push_back(std::move(problem));
  return inventory;
}

}  // namespace anydev::discovery
