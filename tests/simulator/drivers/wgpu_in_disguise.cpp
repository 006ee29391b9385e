// libwgpu_native.so for a machine whose first card must compute: the real library on Mesa's software Vulkan driver,
// which passes for that card on whichever API is asked for. What is not here or among its faults is the real one.

#include <dlfcn.h>
#include <wgpu.h>

#include <algorithm>

#include "description.hpp"
#include "wgpu_activity.hpp"

extern "C" void simulated_see_real_machine(bool is_on);

namespace {

const simulated::Section* card = nullptr;

template <class Result, class... Parameter>
Result call_real(Result (* /*ours*/)(Parameter...), const char* name, auto... arguments) {
  simulated_see_real_machine(true);
  const Result result = reinterpret_cast<Result (*)(Parameter...)>(dlsym(RTLD_NEXT, name))(arguments...);
  simulated_see_real_machine(false);
  return result;
}
#define CALL_REAL(function, ...) call_real(function, #function, __VA_ARGS__)

bool is_software(WGPUAdapter adapter) {
  WGPUAdapterInfo info{};
  CALL_REAL(wgpuAdapterGetInfo, adapter, &info);
  return info.adapterType == WGPUAdapterType_CPU;
}

}  // namespace

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor* descriptor) {
  auto extras = *reinterpret_cast<const WGPUInstanceExtras*>(descriptor->nextInChain);
  card = simulated::cards_on(extras.backends == WGPUInstanceBackend_Metal ? "msl" : "vulkan").at(0);
  extras.backends = WGPUInstanceBackend_Vulkan;
  WGPUInstanceDescriptor changed = *descriptor;
  changed.nextInChain = &extras.chain;
  using simulated::wgpu::latest_instance;
  if (latest_instance != nullptr) wgpuInstanceRelease(latest_instance);
  latest_instance = CALL_REAL(wgpuCreateInstance, &changed);
  wgpuInstanceAddRef(latest_instance);
  return latest_instance;
}

size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance, const WGPUInstanceEnumerateAdapterOptions* /*options*/,
                                     WGPUAdapter* adapters) {
  std::vector<WGPUAdapter> all(64);
  all.resize(CALL_REAL(wgpuInstanceEnumerateAdapters, instance, nullptr, all.data()));
  const auto software = std::ranges::find_if(all, is_software);
  if (software == all.end()) return 0;
  if (adapters != nullptr) *adapters = *software;
  return 1;
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter /*adapter*/, WGPUAdapterInfo* info) {
  const std::string& name = card->values.at("name");
  info->device = {name.data(), name.size()};
  info->vendorID = card->number("vendor");
  info->deviceID = card->number("product");
  info->adapterType = card->text("class") == "discrete" ? WGPUAdapterType_DiscreteGPU : WGPUAdapterType_IntegratedGPU;
  return WGPUStatus_Success;
}

void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo /*info*/) {}
