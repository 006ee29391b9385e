#include <fmt/core.h>
#include <nanobind/stl/tuple.h>

#include "base/library.hpp"
#include "base/process.hpp"
#include "binding.hpp"
#include "discovery/masks.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/survey.hpp"
#include "interpreter.hpp"
#include "selection/fit.hpp"
#include "selection/handoff/chosen.hpp"

namespace anydev::python {
namespace {

constexpr const char* cuda_driver = "libcuda.so.1";

// Asking neither loads the driver nor starts it.
bool cuda_has_started() {
  if (!base::is_loaded(cuda_driver)) return false;
  auto* const count_cards = base::Library(cuda_driver).find<int(int*)>("cuDeviceGetCount");
  int count = 0;
  return count_cards != nullptr && count_cards(&count) == 0 && count > 0;
}

// Whether the variables that number the device's cards have changed since it was chosen.
bool is_stale(const Placement& placement, Device device) {
  const auto numbering = [&](discovery::Variables variables) {
    return std::pair(discovery::quote_masks(device.runtime(), variables),
                     device.is_cuda() ? variables["CUDA_DEVICE_ORDER"] : "");
  };
  return numbering(placement.inventory.variables) != numbering(discovery::read_settings().variables);
}

void require_fresh(const Placement& placement) {
  for (const Device device : placement.devices) {
    if (!is_stale(placement, device)) continue;
    throw Error(Reason::invalid_argument,
                fmt::format("the variables that number the cards have changed since {} was chosen", device.to_string()),
                "hand the placement off before changing them, or select again");
  }
}

// The placement's one CUDA card, by the number that it has `here`.
Placement renumbered(Placement placement, const Inventory& here, const char* how_lost, const char* remedy) {
  std::vector<DeviceInfo> cards = here.devices;
  std::erase_if(cards, [](const DeviceInfo& card) { return !card.is_gpu(); });
  std::vector<EngineDevice> listed;
  listed.reserve(cards.size());
  for (const DeviceInfo& card : cards) listed.push_back({"cuda", card.pci, card.uuid});
  try {
    placement.devices = {cards[match_device(placement, listed)].routes.front().device};
  } catch (const Error&) {
    throw Error(Reason::hidden, fmt::format("{} {}", how_lost, selection::label(selection::chosen(placement, 0))),
                remedy);
  }
  std::erase_if(placement.inventory.devices, std::mem_fn(&DeviceInfo::is_gpu));
  placement.inventory.devices.insert(placement.inventory.devices.begin(), cards.begin(), cards.end());
  return placement;
}

Inventory cuda_cards_now() {
  discovery::Survey survey(discovery::Survey::Mode::fresh, discovery::checked_settings());
  survey.ask({{Runtime::cuda}});
  return survey.inventory();
}

// One of the placement's devices, for the build of an engine that runs in this process. The choice may have been made
// for no engine, and the wrong build would take `cuda:0` for another vendor's card, or run on the CPU.
Placement for_this_process(Placement placement, std::size_t at, const Engine& installed) {
  const discovery::Candidate candidate = selection::chosen(placement, at);
  Request request;
  request.engine = installed;
  if (const auto problem = selection::mismatch(candidate, request, placement.inventory)) {
    throw Error(problem->reason, problem->detail, problem->remedy);
  }
  placement.devices = {candidate.device()};

  // CUDA reads its variables once, when it starts. They may have changed since then, as is common in a notebook.
  if (candidate.device().is_cuda() && cuda_has_started()) {
    return renumbered(std::move(placement),
                      discovery::answer({{Runtime::cuda}, cuda_driver, base::process_id(), false}),
                      "CUDA started in this process without",
                      "set CUDA_VISIBLE_DEVICES before anything uses CUDA; in a notebook, restart the kernel");
  }
  if (candidate.device().is_cuda() && is_stale(placement, candidate.device())) {
    return renumbered(std::move(placement), without_gil(cuda_cards_now),
                      "CUDA_VISIBLE_DEVICES has changed, and now hides the card that was", "select again");
  }
  // HIP cannot be asked whether it has started, so which numbering holds is not known.
  require_fresh(placement);
  return placement;
}

}  // namespace

void bind_handoff(nb::module_& module) {
  module.def("to_torch", [](const Placement& placement, std::size_t at, const Engine& installed) {
    const TorchHandoff handoff = to_torch(for_this_process(placement, at, installed));
    return std::pair(handoff.device, handoff.dtype);
  });
  module.def("to_jax", [](const Placement& placement, std::size_t at, const Engine& installed) {
    const JaxHandoff handoff = to_jax(for_this_process(placement, at, installed));
    return std::tuple(handoff.platform, handoff.index, handoff.dtype);
  });
  module.def("to_onnxruntime", [](const Placement& placement, std::size_t at, const Engine& installed) {
    const OnnxRuntimeHandoff handoff = to_onnxruntime(for_this_process(placement, at, installed));
    std::vector<std::pair<std::string, std::map<std::string, std::string>>> providers;
    providers.reserve(handoff.providers.size());
    for (const OnnxProvider& provider : handoff.providers) providers.emplace_back(provider.name, provider.options);
    return std::pair(providers, handoff.threads);
  });
  module.def("to_llama_cpp", [](const Placement& placement) {
    require_fresh(placement);
    return to_llama_cpp(placement);
  });
  module.def("child_environment", child_environment);
}

}  // namespace anydev::python
