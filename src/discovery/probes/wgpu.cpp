#include "discovery/probes/wgpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/text.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/probes/readings.hpp"
#include "discovery/probes/vulkan.hpp"
#include "discovery/ranking.hpp"
#include "drivers/metal.hpp"
#include "drivers/vulkan.hpp"

namespace anydev::discovery {
namespace {

using drivers::wgpu::Api;

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  constexpr std::size_t longest = 256;
  return base::driver_text({view.data, strnlen(view.data, std::min(view.length, longest))});
}

DeviceClass class_of(const WGPUAdapterInfo& adapter) {
  // Microsoft's Basic Render Driver does not admit to being software.
  if (adapter.vendorID == 0x1414 && adapter.deviceID == 0x8C) return DeviceClass::software;
  switch (adapter.adapterType) {
    case WGPUAdapterType_DiscreteGPU: return DeviceClass::discrete;
    case WGPUAdapterType_IntegratedGPU: return DeviceClass::integrated;
    case WGPUAdapterType_CPU: return DeviceClass::software;
    default: break;
  }
  // GL can only guess from the name, and misses some, such as a software Vulkan driver under Zink.
  const std::string name = base::lower(text_of(adapter.device));
  const auto is_in_name = [&](const char* renderer) { return name.contains(renderer); };
  constexpr std::array renderers{"llvmpipe", "softpipe", "swiftshader", "basic render driver"};
  return std::any_of(renderers.begin(), renderers.end(), is_in_name) ? DeviceClass::software : DeviceClass::other;
}

}  // namespace

std::optional<DeviceInfo> describe_adapter(const Api& api, WGPUAdapter adapter) {
  WGPUAdapterInfo about{};
  WGPULimits limits{};
  // Passing it over would give its name to the next adapter.
  const auto check = [](WGPUStatus status) {
    if (status != WGPUStatus_Success) throw Error(Reason::driver_error, "wgpu cannot describe one of its adapters");
  };
  check(api.adapter_limits(adapter, &limits));
  if (limits.maxComputeInvocationsPerWorkgroup == 0) return std::nullopt;  // Old GL has no compute shaders.
  check(api.adapter_info(adapter, &about));
  const auto has = [&](auto feature) {
    return api.adapter_has_feature(adapter, static_cast<WGPUFeatureName>(feature)) != 0;
  };

  DeviceInfo info;
  info.name = text_of(about.device);
  info.device_class = class_of(about);
  if (about.vendorID != 0) info.vendor_id = about.vendorID;
  if (about.deviceID != 0) info.product_id = about.deviceID;
  if (info.device_class == DeviceClass::software) info.memory = shared_memory({}, {});
  info.routes = {{.device = {},
                  .device_class = info.device_class,
                  .dtypes = {.f16 = has(WGPUFeatureName_ShaderF16) ? Support::native : Support::emulated},
                  .features = {.f64 = has(WGPUNativeFeature_ShaderF64),
                               .block_size = limits.maxComputeInvocationsPerWorkgroup,
                               .shared_memory = limits.maxComputeWorkgroupStorageSize,
                               .buffer_size = std::min(limits.maxBufferSize, limits.maxStorageBufferBindingSize)},
                  .driver = std::string(base::trim(text_of(about.vendor) + " " + text_of(about.description)))}};
  api.free_adapter_info(about);
  return info;
}

namespace {

/// Adds the adapters to `usable`, and describes them in the same order.
std::vector<DeviceInfo> describe_adapters(const Api& api, const Question& question, std::vector<OwnedAdapter>& usable) {
  WGPUInstanceExtras extras{};
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): wgpu extends the standard's enum.
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = drivers::wgpu::backend_bit(question.family.api);
  // Any flag keeps out the defaults, which may load validation layers.
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  WGPUInstance instance = api.create_instance(&descriptor);
  if (instance == nullptr) throw Error(Reason::driver_error, "wgpu makes no instance", "install anydev again");

  const auto release = [&](WGPUInstance made) {
    if (!question.is_helper) api.release_instance(made);
  };
  const std::unique_ptr<WGPUInstanceImpl, decltype(release)> owner(instance, release);

  // The call takes no capacity, and counting first would enumerate twice.
  std::vector<WGPUAdapter> adapters(max_adapter_index + 1);
  adapters.resize(std::min(adapters.size(), api.enumerate_adapters(instance, nullptr, adapters.data())));
  std::vector<OwnedAdapter> all;
  all.reserve(adapters.size());
  for (WGPUAdapter adapter : adapters) all.emplace_back(adapter, api.release_adapter);

  std::vector<DeviceInfo> devices;
  for (OwnedAdapter& owned : all) {
    std::optional<DeviceInfo> info = describe_adapter(api, owned.get());
    if (!info) continue;
    devices.push_back(std::move(*info));
    usable.push_back(std::move(owned));
  }
  return devices;
}

// wgpu keeps the loader's order and drops what it cannot use, so the nth of a kind here is the nth of that kind there.
void add_identities(Inventory& answer) {
  std::vector<DeviceInfo> identities;
  try {
    identities = vulkan_identities(answer);
  } catch (const Error& error) {
    answer.notes.push_back("Vulkan's adapters cannot be matched to cards: " + error.detail());
  }
  for (DeviceInfo& info : answer.devices) {
    const auto twin = std::find_if(identities.begin(), identities.end(), [&](const DeviceInfo& each) {
      return each.name == info.name && each.vendor_id == info.vendor_id.value_or(0) &&
             each.product_id == info.product_id.value_or(0);
    });
    if (twin == identities.end() || !info.is_gpu()) continue;
    info.uuid = twin->uuid;
    info.pci = twin->pci;
    info.memory = twin->memory;
    // wgpu's C interface has no word for a virtual GPU.
    if (info.device_class == DeviceClass::other) info.routes[0].device_class = info.device_class = twin->device_class;
    identities.erase(twin);
  }
}

/// An API's devices, and their adapters in the same order.
struct Adapters {
  Inventory answer;
  std::vector<OwnedAdapter> handles;
};

Adapters rank_adapters(const Api& api, const Question& question) {
  const Family family = question.family;
  Adapters found;
  Inventory& answer = found.answer;
  std::vector<OwnedAdapter> unranked;
  answer.drivers.push_back({"wgpu-native", api.path, api.version});
  answer.devices = describe_adapters(api, question, unranked);
  const auto is_gpu = [](const DeviceInfo& info) { return info.is_gpu(); };
  if (family.api == GraphicsApi::vulkan && std::any_of(answer.devices.begin(), answer.devices.end(), is_gpu)) {
    add_identities(answer);
  }
  if (answer.devices.empty()) {
    answer.problems = {{std::string(to_string(family)), Reason::no_driver,
                        fmt::format("no {} driver offers an adapter that can compute", to_string(family)),
                        "install the GPU's driver: NVIDIA's own, or Mesa's for others"}};
  }

  // The indices rest on this API's answer alone, so a name means the same whichever other runtimes are asked.
  const auto number = [&] {
    for (std::size_t index = 0; index < answer.devices.size(); ++index) {
      answer.devices[index].routes[0].device = to_device({family, index}).value();
    }
  };
  number();
  sort_by_rank(answer.devices);
  for (const DeviceInfo& info : answer.devices)
    found.handles.push_back(std::move(unranked[info.routes[0].device.index()]));
  number();
  return found;
}

Inventory ask(const Question& question) {
  Adapters found = rank_adapters(Api(), question);
  if (question.is_helper) {
    for (OwnedAdapter& adapter : found.handles) std::ignore = adapter.release();
  }
  return std::move(found.answer);
}

}  // namespace

OwnedAdapter find_adapter(const Api& api, Device device, const DeviceInfo& info) {
  Adapters found = rank_adapters(api, {family_of(device), {}});
  for (std::size_t i = 0; i < found.handles.size(); ++i) {
    const DeviceInfo& here = found.answer.devices[i];
    // Names cannot be compared: a card that a vendor's runtime also has goes by that runtime's name for it.
    const bool is_another =
        !here.pci.empty() && !info.pci.empty() ? here.pci != info.pci : here.is_gpu() != info.is_gpu();
    if (here.routes[0].device == device && !is_another) return std::move(found.handles[i]);
  }
  throw Error(Reason::no_such_device, fmt::format("{} is no longer {}", device.to_string(), info.name),
              "call anydev::refresh(), and select again");
}

const Probe vulkan_probe{{Runtime::wgpu, GraphicsApi::vulkan},
                         [] { return base::find_library({drivers::vulkan::loader}); },
                         "the Vulkan loader (libvulkan.so.1) was not found",
                         "install it (libvulkan1), and a Vulkan driver",
                         ask};

const Probe msl_probe{{Runtime::wgpu, GraphicsApi::msl},
                      [] { return base::find_library({drivers::metal::framework}); },
                      nullptr,
                      nullptr,
                      ask};

const Probe dx12_probe{
    {Runtime::wgpu, GraphicsApi::dx12}, [] { return base::find_library({"d3d12.dll"}); }, nullptr, nullptr, ask};

const Probe gl_probe{{Runtime::wgpu, GraphicsApi::gl},
                     [] { return base::find_library({"libEGL.so.1"}); },
                     "EGL (libEGL.so.1) was not found",
                     "install it (libegl1), and a GL driver",
                     ask};

}  // namespace anydev::discovery
