// From a device to its client: the one place that knows every runtime.

#include <fmt/format.h>

#include <map>
#include <mutex>

#include <anydev/client.hpp>

#include "client/state.hpp"
#include "runtime/check/backend.hpp"
#include "runtime/cpu/backend.hpp"
#include "selection/select.hpp"

namespace anydev {
namespace {

std::unique_ptr<runtime::Backend> open_backend(Device device, const DeviceInfo& info) {
  if (device.is_cpu()) return runtime::cpu::open(info.name, runtime::cpu::default_machine(), *info.threads);
  throw Error(Reason::not_linked, fmt::format("this build cannot run kernels on {}", to_string(device.runtime())),
              "ask for the device \"cpu\"");
}

struct Registry {
  std::mutex mutex;
  std::map<Device, Client> clients;
};

Registry& registry() {
  // Never destroyed: buffers in static storage may outlive it, and drivers may be gone by then.
  static Registry& instance = *new Registry;
  return instance;
}

}  // namespace

Client open(const Request& request) {
  std::optional<Client> opened;
  selection::select_and_open(request, [&](const Placement& placement) {
    auto& [mutex, clients] = registry();
    const std::scoped_lock lock(mutex);
    const Device device = placement.device;
    if (!clients.contains(device))
      clients.emplace(device, detail::make_client(device, open_backend(device, placement.info)));
    opened = clients.at(device);
  });
  return *opened;
}

Client client(Device device) {
  {
    auto& [mutex, clients] = registry();
    const std::scoped_lock lock(mutex);
    if (const auto found = clients.find(device); found != clients.end()) return found->second;
  }
  return open(device.to_string());
}

void synchronize(Device device) { client(device).wait(); }

Client interpreter() { return detail::make_client(Device::cpu(), runtime::check::open()); }

}  // namespace anydev
