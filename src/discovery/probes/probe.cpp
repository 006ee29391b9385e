#include "discovery/probes/probe.hpp"

#include <algorithm>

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

std::string write_reply(const Inventory& answer) {
  std::string reply = to_json(answer);
  std::ranges::replace(reply, '\n', ' ');
  return reply;
}

Inventory read_reply(Family family, std::string_view reply) {
  Inventory answer = parse_inventory(reply);
  for (const DeviceInfo& record : answer.devices) {
    if (record.routes.size() == 1 && family_of(record.routes.front().device) == family) continue;
    throw Error(Reason::invalid_argument, "the reply has a route that was not asked about");
  }
  return answer;
}

Inventory failure(Problem problem) {
  Inventory inventory;
  inventory.problems.push_back(std::move(problem));
  return inventory;
}

}  // namespace anydev::discovery
