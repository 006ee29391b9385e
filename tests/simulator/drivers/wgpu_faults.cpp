// The calls of the wgpu in disguise that a test can make fail. The failures are the real library's own, so its error
// scopes, its invalid objects and its aborts are real too.

#include <dlfcn.h>
#include <wgpu.h>

#include <cstdint>
#include <utility>

#include "wgpu_activity.hpp"

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace simulated::wgpu {

WGPUInstance latest_instance = nullptr;

namespace {

std::map<std::string, std::size_t> live() {
  WGPUGlobalReport report{};
  wgpuGenerateReport(latest_instance, &report);
  const WGPUHubReport& hub = report.hub;
  std::map<std::string, std::size_t> counts{{"device", hub.devices.numKeptFromUser},
                                            {"queue", hub.queues.numKeptFromUser},
                                            {"pipeline layout", hub.pipelineLayouts.numKeptFromUser},
                                            {"module", hub.shaderModules.numKeptFromUser},
                                            {"group layout", hub.bindGroupLayouts.numKeptFromUser},
                                            {"group", hub.bindGroups.numKeptFromUser},
                                            {"pipeline", hub.computePipelines.numKeptFromUser},
                                            {"queries", hub.querySets.numKeptFromUser},
                                            {"buffer", hub.buffers.numKeptFromUser}};
  std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  return counts;
}

Activity activity{.calls = {}, .failure = {}, .live = live};
WGPUDevice latest_device = nullptr;
bool blames_memory = false;

/// Notes a call, and gives whether it is to be refused.
bool is_refused(const char* symbol, bool can_be_refused = true) {
  activity.calls.push_back({symbol, can_be_refused});
  if (!activity.failure || activity.failure->call + 1 != activity.calls.size()) return false;
  const Fault fault = std::exchange(activity.failure, std::nullopt)->fault;
  if (fault == Fault::loss && latest_device != nullptr) wgpuDeviceDestroy(latest_device);
  blames_memory = fault == Fault::out_of_memory;
  return fault != Fault::loss;
}

void note(const char* symbol) { is_refused(symbol, false); }

/// The descriptor, after `spoil` if the call is to be refused.
template <class Descriptor>
Descriptor perhaps(const char* symbol, const Descriptor* given, auto spoil) {
  Descriptor descriptor = *given;
  if (is_refused(symbol)) spoil(descriptor);
  return descriptor;
}

/// One byte more, which is never aligned, if the call is to be refused.
std::uint64_t perhaps(const char* symbol, std::uint64_t offset) { return offset + (is_refused(symbol) ? 1 : 0); }

}  // namespace

extern "C" {

Activity* wgpuSimulatedActivity() { return &activity; }

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor* given,
                                    WGPURequestDeviceCallbackInfo callback) {
  latest_device = nullptr;
  WGPULimits limits = *given->requiredLimits;
  limits.maxBindGroups = 1000;
  const auto descriptor = perhaps(__func__, given, [&](auto& it) { it.requiredLimits = &limits; });
  return REAL(wgpuAdapterRequestDevice)(adapter, &descriptor, callback);
}

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device) { return REAL(wgpuDeviceGetQueue)(latest_device = device); }

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo callback) {
  const auto reword = [](WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView text, void* given, void*) {
    if (type != WGPUErrorType_NoError && std::exchange(blames_memory, false))
      text = {"Not enough memory left.", WGPU_STRLEN};
    const auto& theirs = *static_cast<WGPUPopErrorScopeCallbackInfo*>(given);
    theirs.callback(status, type, text, theirs.userdata1, theirs.userdata2);
  };
  return REAL(wgpuDevicePopErrorScope)(device, {nullptr, callback.mode, reword, &callback, nullptr});
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* given) {
  const auto descriptor = perhaps(__func__, given, [](auto& it) { it.size = 1ULL << 60U; });
  return REAL(wgpuDeviceCreateBuffer)(device, &descriptor);
}

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device, const WGPUShaderModuleDescriptor* given) {
  WGPUShaderSourceWGSL nonsense{{nullptr, WGPUSType_ShaderSourceWGSL}, {"?", 1}};
  const auto descriptor = perhaps(__func__, given, [&](auto& it) { it.nextInChain = &nonsense.chain; });
  return REAL(wgpuDeviceCreateShaderModule)(device, &descriptor);
}

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(WGPUDevice device, const WGPUBindGroupLayoutDescriptor* given) {
  WGPUBindGroupLayoutEntry far{};
  far.binding = UINT32_MAX;
  far.buffer.type = WGPUBufferBindingType_Uniform;
  const auto descriptor = perhaps(__func__, given, [&](auto& it) { it = {nullptr, {}, 1, &far}; });
  return REAL(wgpuDeviceCreateBindGroupLayout)(device, &descriptor);
}

WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice device, const WGPUPipelineLayoutDescriptor* given) {
  const std::vector many(100, given->bindGroupLayouts[0]);
  const auto descriptor = perhaps(__func__, given, [&](auto& it) { it = {nullptr, {}, many.size(), many.data(), 0}; });
  return REAL(wgpuDeviceCreatePipelineLayout)(device, &descriptor);
}

WGPUComputePipeline wgpuDeviceCreateComputePipeline(WGPUDevice device, const WGPUComputePipelineDescriptor* given) {
  const auto descriptor = perhaps(__func__, given, [](auto& it) { it.compute.entryPoint = {"absent", 6}; });
  return REAL(wgpuDeviceCreateComputePipeline)(device, &descriptor);
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device, const WGPUBindGroupDescriptor* given) {
  const auto descriptor = perhaps(__func__, given, [](auto& it) { --it.entryCount; });
  return REAL(wgpuDeviceCreateBindGroup)(device, &descriptor);
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor* given) {
  const auto descriptor = perhaps(__func__, given, [](auto& it) { it.count = UINT32_MAX; });
  return REAL(wgpuDeviceCreateQuerySet)(device, &descriptor);
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t offset, const void* data, size_t size) {
  REAL(wgpuQueueWriteBuffer)(queue, buffer, perhaps(__func__, offset), data, size);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callback) {
  const WGPUFuture future = REAL(wgpuBufferMapAsync)(buffer, mode, perhaps(__func__, offset), size, callback);
  // No scope hears of this one.
  if (is_refused("wgpuBufferMapAsync, later")) wgpuBufferDestroy(buffer);
  return future;
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer from, uint64_t from_offset,
                                          WGPUBuffer to, uint64_t to_offset, uint64_t size) {
  REAL(wgpuCommandEncoderCopyBufferToBuffer)(encoder, from, perhaps(__func__, from_offset), to, to_offset, size);
}

void wgpuCommandEncoderClearBuffer(WGPUCommandEncoder encoder, WGPUBuffer buffer, uint64_t offset, uint64_t size) {
  REAL(wgpuCommandEncoderClearBuffer)(encoder, buffer, perhaps(__func__, offset), size);
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder pass, uint32_t x, uint32_t y, uint32_t z) {
  REAL(wgpuComputePassEncoderDispatchWorkgroups)(pass, is_refused(__func__) ? UINT32_MAX : x, y, z);
}

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice device, const WGPUCommandEncoderDescriptor* descriptor) {
  note(__func__);
  return REAL(wgpuDeviceCreateCommandEncoder)(device, descriptor);
}

WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder encoder,
                                                          const WGPUComputePassDescriptor* descriptor) {
  note(__func__);
  return REAL(wgpuCommandEncoderBeginComputePass)(encoder, descriptor);
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder encoder, const WGPUCommandBufferDescriptor* descriptor) {
  note(__func__);
  return REAL(wgpuCommandEncoderFinish)(encoder, descriptor);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callback) {
  note(__func__);
  return REAL(wgpuQueueOnSubmittedWorkDone)(queue, callback);
}

void wgpuBufferUnmap(WGPUBuffer buffer) {
  note(__func__);
  REAL(wgpuBufferUnmap)(buffer);
}

}  // extern "C"

}  // namespace simulated::wgpu
