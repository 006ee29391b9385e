#include "drivers/metal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/pci_bus.hpp"
#include "base/text.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/probes/readings.hpp"

namespace anydev::discovery {
namespace {

namespace metal = drivers::metal;
using metal::Object;

// The system's devices, the default first, for as long as this lives.
class Devices {
 public:
  explicit Devices(const metal::Api& api)
      : api_(api),
        pool_(api.push_pool()),
        default_(api.default_device()),
        array_(api.all_devices != nullptr ? api.all_devices() : nullptr) {}
  Devices(const Devices&) = delete;
  Devices& operator=(const Devices&) = delete;
  ~Devices() {
    api_.send<void>(array_, "release");
    api_.send<void>(default_, "release");
    api_.pop_pool(pool_);
  }

  std::vector<Object> list() const {
    std::vector<Object> devices;
    if (default_ != nullptr) devices.push_back(default_);
    const auto id = [&](Object device) { return api_.send<std::uint64_t>(device, "registryID"); };
    for (unsigned long at = 0; at < api_.send<unsigned long>(array_, "count"); ++at) {
      auto* const device = api_.send<Object>(array_, "objectAtIndex:", at);
      if (default_ == nullptr || id(device) != id(default_)) devices.push_back(device);
    }
    return devices;
  }

 private:
  const metal::Api& api_;
  void* pool_;
  Object default_;
  Object array_;
};

// 7 for an M1, 9 for an M3; 0 for AMD's and Intel's.
int apple_family(const metal::Api& api, Object gpu) {
  int family = 0;
  while (family < 20 && api.send<bool>(gpu, "supportsFamily:", metal::family_apple1 + family)) ++family;
  return family;
}

DeviceInfo describe_gpu(const metal::Api& api, Object gpu, Device device) {
  const auto size = [&](const char* property) { return positive(api.send<std::int64_t>(gpu, property)); };
  const char* name = api.send<const char*>(api.send<Object>(gpu, "name"), "UTF8String");
  const bool unified = api.send<bool>(gpu, "hasUnifiedMemory");
  const int family = apple_family(api, gpu);

  DeviceInfo info;
  info.name = base::printable(name != nullptr ? name : "");
  info.device_class = unified || api.send<bool>(gpu, "isLowPower") ? DeviceClass::integrated : DeviceClass::discrete;
  if (family > 0) {
    info.vendor_id = base::vendor_apple;
    info.architecture = fmt::format("apple{}", family);
  }
  // Metal counts only this process's own use, so what others hold of a discrete card is unknown.
  const auto budget = size("recommendedMaxWorkingSetSize");
  info.memory = unified ? shared_memory(budget, {}) : Memory{budget, {}};

  // M1 and M2 accept bf16, but convert it at each operation.
  const Support bf16 = family >= 9 ? Support::native : family >= 7 ? Support::slow : Support::emulated;
  const Features features{false, false, 1024, size("maxThreadgroupMemoryLength"), size("maxBufferLength")};
  info.routes = {{device, info.device_class, {.f16 = Support::native, .bf16 = bf16}, features, "Metal"}};
  return info;
}

Inventory ask(const Question& question) {
  const metal::Api api(question.library);
  const Devices devices(api);
  const std::vector<Object> gpus = devices.list();

  Inventory answer;
  answer.drivers.push_back({"Metal", api.path});
  read_cards(answer, Runtime::metal, std::ssize(gpus),
             [&](Device device) { return describe_gpu(api, gpus[device.index()], device); });
  if (gpus.empty()) {
    answer.problems = {{"metal", Reason::no_such_device, "Metal lists no device",
                        "a virtual machine or a sandbox may be keeping the GPU from this process"}};
  }
  return answer;
}

}  // namespace

const Probe metal_probe{{Runtime::metal}, metal::find_library, "Metal was not found; it is part of macOS", "", ask};

}  // namespace anydev::discovery
