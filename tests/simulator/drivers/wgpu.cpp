// libwgpu_native.so

#include <wgpu.h>

#include "adapters.hpp"

struct WGPUInstanceImpl {
  bool is_gl;
  std::vector<simulated::Adapter> adapters;
};

struct WGPUAdapterImpl : simulated::Adapter {
  bool is_gl;
};

uint32_t wgpuGetVersion() {
  const auto version = simulated::machine().number("wgpu.version");
  return version != 0 ? version : 0x1D000101;
}

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  if (simulated::fails(__func__)) return nullptr;
  const auto* extras = reinterpret_cast<const WGPUInstanceExtras*>(descriptor->nextInChain);
  const std::map<WGPUInstanceBackend, std::string> apis{
      {WGPUInstanceBackend_Vulkan, "vulkan"}, {WGPUInstanceBackend_Metal, "msl"}, {WGPUInstanceBackend_GL, "gl"}};
  const std::string& api = apis.at(extras->backends);
  simulated::start(api);
  return new WGPUInstanceImpl{api == "gl", simulated::adapters_on(api)};
}

void wgpuInstanceRelease(WGPUInstance instance) { delete instance; }

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance, const WGPUInstanceEnumerateAdapterOptions* /*options*/,
                                     WGPUAdapter* adapters) {
  if (simulated::fails(__func__)) return 0;
  for (size_t at = 0; adapters != nullptr && at < instance->adapters.size(); ++at) {
    adapters[at] = new WGPUAdapterImpl{instance->adapters[at], instance->is_gl};
  }
  return instance->adapters.size();
}

void wgpuAdapterRelease(WGPUAdapter adapter) { delete adapter; }

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo* info) {
  if (simulated::fails(__func__)) return WGPUStatus_Error;
  const simulated::Section& card = *adapter->card;
  const std::string& name = card.values.at("name");
  const std::string kind = card.text("class");
  info->device = {name.data(), name.size()};
  info->vendor = {adapter->driver.data(), adapter->driver.size()};
  info->vendorID = card.number("vendor");
  info->deviceID = adapter->is_gl ? 0 : card.number("product");
  info->adapterType = kind == "software"                      ? WGPUAdapterType_CPU
                      : kind == "integrated"                  ? WGPUAdapterType_IntegratedGPU
                      : kind == "discrete" && !adapter->is_gl ? WGPUAdapterType_DiscreteGPU
                                                              : WGPUAdapterType_Unknown;
  return WGPUStatus_Success;
}

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo /*info*/) {}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter /*adapter*/, WGPULimits* limits) {
  if (simulated::fails(__func__)) return WGPUStatus_Error;
  limits->maxComputeInvocationsPerWorkgroup = 1024;
  limits->maxComputeWorkgroupStorageSize = 32768;
  limits->maxBufferSize = limits->maxStorageBufferBindingSize = 1U << 31U;
  return WGPUStatus_Success;
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
  if (adapter->is_gl) return 0;
  return feature == WGPUFeatureName_ShaderF16 ? 1 : adapter->card->number("f64");
}
