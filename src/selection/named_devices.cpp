// Those of Device's functions that ask the machine.

#include <fmt/core.h>

#include <mutex>

#include <anydev/device.hpp>

#include "base/fork_locks.hpp"
#include "base/log.hpp"
#include "discovery/problems.hpp"
#include "discovery/survey.hpp"
#include "selection/dtype_rule.hpp"
#include "selection/lookup.hpp"
#include "selection/select.hpp"

namespace anydev {
namespace {

using discovery::Survey;

// These calls promise not to fail for a bad variable.
void log_bad_variable(const discovery::Settings& settings) {
  if (settings.error) base::log(settings.error->detail() + ", so it is ignored");
}

Inventory remembered(const std::vector<Family>& families) {
  Survey survey(Survey::Mode::remembered, discovery::read_settings());
  log_bad_variable(survey.settings());
  survey.ask(families);
  return survey.inventory();
}

void require_linked(Runtime runtime) {
  if (is_linked(runtime)) return;
  throw Error(discovery::to_error(discovery::not_linked(runtime, linked_runtimes())), runtime, 0, std::nullopt);
}

selection::Candidate find(const Inventory& inventory, const DeviceName& name) {
  require_linked(name.family.runtime);
  const selection::Lookup lookup = selection::look_up(inventory, name);
  if (lookup.match && to_device(name)) return *lookup.match;

  const Problem problem = selection::why_absent(inventory, name);
  const auto cause = problem.reason != Reason::no_such_device ? std::optional(problem.reason) : std::nullopt;
  const std::string detail =
      cause ? fmt::format("there is no {}: {}", to_string(name), problem.detail) : problem.detail;
  throw Error({Reason::no_such_device, detail, problem.remedy}, name.family.runtime, lookup.peers.size(), cause);
}

Device checked(const DeviceName& name) {
  require_linked(name.family.runtime);
  const auto device = to_device(name);
  if (!device || name.kind.type() != Kind::Type::existing) find(remembered({name.family}), name);
  return *device;
}

Device or_cpu(const DeviceName& name) {
  try {
    return checked(name);
  } catch (const Error& error) {
    base::log(fmt::format("using the CPU: {}", error.what()));
    return Device::cpu();
  }
}

// It is held while drivers are asked, so another thread may well fork meanwhile.
base::FreeAfterFork best_mutex;
std::optional<Device> best_device;

}  // namespace

Device Device::cuda(std::size_t index) { return checked({{Runtime::cuda}, index}); }
Device Device::hip(std::size_t index) { return checked({{Runtime::hip}, index}); }
Device Device::metal(Kind kind) { return checked({{Runtime::metal}, kind}); }
Device Device::wgpu(Kind kind) { return checked({{Runtime::wgpu}, kind}); }
Device Device::vulkan(Kind kind) { return checked({{Runtime::wgpu, GraphicsApi::vulkan}, kind}); }
Device Device::msl(Kind kind) { return checked({{Runtime::wgpu, GraphicsApi::msl}, kind}); }
Device Device::dx12(Kind kind) { return checked({{Runtime::wgpu, GraphicsApi::dx12}, kind}); }
Device Device::gl(Kind kind) { return checked({{Runtime::wgpu, GraphicsApi::gl}, kind}); }
Device Device::webgpu(Kind kind) { return checked({{Runtime::wgpu, GraphicsApi::webgpu}, kind}); }

Device Device::cuda_if_available(std::size_t index) { return or_cpu({{Runtime::cuda}, index}); }
Device Device::metal_if_available(std::size_t index) { return or_cpu({{Runtime::metal}, index}); }

Device Device::on(GraphicsApi api) const {
  if (is_wgpu()) return checked({{Runtime::wgpu, api}, kind()});
  throw Error({Reason::no_such_device, fmt::format("{} is not one of wgpu's, so it has no graphics API", to_string())},
              Runtime::wgpu, 0, std::nullopt);
}

std::vector<DeviceId> Device::enumerate(DeviceId id) {
  std::vector<DeviceId> ids;
  // The index may be any, even one that its type cannot have.
  const bool is_adapter = runtime_of(id) == Runtime::wgpu;
  const auto first_index = static_cast<std::uint16_t>(is_adapter ? id.index_id & ~max_adapter_index : 0);
  const auto name = name_of(DeviceId{id.type_id, first_index});
  if (!name || !is_linked(name->family.runtime)) return ids;

  const Inventory inventory = remembered({name->family});
  const auto peers = selection::look_up(inventory, *name).peers;
  for (std::size_t at = 0; at < peers.size(); ++at) {
    const std::size_t index = name->kind.type() == Kind::Type::any ? peers[at].device().index() : at;
    if (const auto device = to_device({name->family, {name->kind.type(), index}})) {
      ids.push_back({id.type_id, device->id().index_id});
    }
  }
  return ids;
}

std::vector<Device> Device::enumerate_all() {
  const Inventory inventory = remembered(discovery::gpu_families());
  std::vector<Device> devices;
  for (const auto candidate : discovery::ranked(inventory)) devices.push_back(candidate.device());
  return devices;
}

Device Device::best() {
  std::unique_lock lock(best_mutex);
  if (best_device) return *best_device;
  const discovery::Settings settings = discovery::read_settings();
  const Placement placement = selection::select_with({}, settings);
  best_device = placement.device;
  lock.unlock();  // The log's callback may ask for the best device.
  log_bad_variable(settings);
  base::log(placement.summary());
  return placement.device;
}

Device Device::refresh() {
  std::unique_lock lock(best_mutex);
  Survey::forget();
  best_device.reset();
  lock.unlock();
  return best();
}

DeviceInfo describe(Device device) { return *find(remembered({family_of(device)}), name_of(device)).info; }

DType select_dtype(DTypeChoice choice, Device device, std::optional<DType> trained_in) {
  if (choice) return *choice;
  // Nothing is known of a device that the application opened.
  if (device.is_cpu() || device.kind().type() == Kind::Type::existing) return DType::f32;
  Request request;
  request.trained_in = trained_in;
  return selection::dtype_for(find(remembered({family_of(device)}), name_of(device)), request);
}

}  // namespace anydev
