#include "discovery/survey.hpp"

#include "discovery/host_cpu.hpp"

namespace anydev {
namespace discovery {

std::vector<Family> vendor_families() { return {{Runtime::cuda}, {Runtime::hip}, {Runtime::metal}}; }

std::vector<Family> gpu_families() { return {{Runtime::cuda}, {Runtime::hip}, {Runtime::metal}, {Runtime::wgpu}}; }

Survey::Survey(Mode mode, Settings settings) : mode_(mode), settings_(std::move(settings)) {}

// No GPU runtime is linked yet, so there is nobody to ask.
void Survey::ask(const std::vector<Family>& /*families*/) {}

bool Survey::suggests_gpu() { return false; }

void Survey::forget() {}

Inventory Survey::inventory() {
  Inventory inventory;
  inventory.devices = {host_cpu(settings_)};
  inventory.linked = linked_runtimes();
  inventory.variables = settings_.variables;
  inventory.local_rank = settings_.local_rank;
  inventory.notes = settings_.notes;
  return inventory;
}

}  // namespace discovery

Inventory discover() {
  discovery::Survey survey(discovery::Survey::Mode::fresh, discovery::checked_settings());
  survey.ask(discovery::gpu_families());
  return survey.inventory();
}

}  // namespace anydev
