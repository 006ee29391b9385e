#pragma once

#include <wgpu.h>

#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <anydev/existing.hpp>

namespace anydev {

/// A program's own use of wgpu, on the first Vulkan adapter.
class WgpuApplication {
 public:
  static constexpr WGPUBufferUsage every_use =
      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

  /// Null if there is none.
  static WGPUAdapter adapter() {
    static WGPUAdapter first = [] {
      WGPUInstanceExtras extras{};
      extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
      extras.backends = WGPUInstanceBackend_Vulkan;
      extras.flags = WGPUInstanceFlag_DiscardHalLabels;
      const WGPUInstanceDescriptor descriptor{&extras.chain, 0, nullptr, nullptr};
      std::vector<WGPUAdapter> all(256);
      WGPUInstance instance = wgpuCreateInstance(&descriptor);
      wgpuInstanceEnumerateAdapters(instance, nullptr, all.data());
      wgpuInstanceRelease(instance);
      return all[0];
    }();
    return first;
  }

  /// Opens a device with those features, and with the adapter's limits as `lower` leaves them.
  explicit WgpuApplication(
      const std::function<void(WGPULimits&)>& lower = [](WGPULimits&) {},
      const std::vector<WGPUFeatureName>& features = {}) {
    WGPULimits limits{};
    wgpuAdapterGetLimits(adapter(), &limits);
    lower(limits);
    WGPUDeviceDescriptor descriptor{};
    descriptor.requiredFeatureCount = features.size();
    descriptor.requiredFeatures = features.data();
    descriptor.requiredLimits = &limits;
    descriptor.deviceLostCallbackInfo = {
        nullptr, WGPUCallbackMode_AllowSpontaneous,
        [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView text, void* self, void*) { hear(self, text); }, this,
        nullptr};
    descriptor.uncapturedErrorCallbackInfo = {
        nullptr, [](const WGPUDevice*, WGPUErrorType, WGPUStringView text, void* self, void*) { hear(self, text); },
        this, nullptr};
    const auto keep = [](WGPURequestDeviceStatus, WGPUDevice opened, WGPUStringView, void* self, void*) {
      static_cast<WgpuApplication*>(self)->device = opened;
    };
    wgpuAdapterRequestDevice(adapter(), &descriptor, {nullptr, WGPUCallbackMode_AllowSpontaneous, keep, this, nullptr});
  }
  WgpuApplication(const WgpuApplication&) = delete;
  WgpuApplication& operator=(const WgpuApplication&) = delete;
  ~WgpuApplication() {
    for (WGPUBuffer buffer : buffers_) wgpuBufferRelease(buffer);
    if (device != nullptr) release_device();
  }

  void release_device() { wgpuDeviceRelease(std::exchange(device, nullptr)); }
  void release(WGPUBuffer buffer) const {
    std::erase(buffers_, buffer);
    wgpuBufferRelease(buffer);
  }

  ExistingWgpu existing() const { return {device, adapter()}; }

  WGPUBuffer new_buffer(std::uint64_t bytes, WGPUBufferUsage usage = every_use, bool mapped = false) const {
    const WGPUBufferDescriptor descriptor{nullptr, {}, usage, bytes, static_cast<WGPUBool>(mapped)};
    return buffers_.emplace_back(wgpuDeviceCreateBuffer(device, &descriptor));
  }

  void write(WGPUBuffer buffer, const std::vector<int>& data) const {
    WGPUQueue queue = wgpuDeviceGetQueue(device);
    wgpuQueueWriteBuffer(queue, buffer, 0, data.data(), data.size() * sizeof(int));
    wgpuQueueRelease(queue);
  }

  std::vector<int> read(WGPUBuffer buffer, std::size_t count) const {
    const std::size_t bytes = count * sizeof(int);
    WGPUBuffer staging = new_buffer(bytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, nullptr);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, bytes);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
    WGPUQueue queue = wgpuDeviceGetQueue(device);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuQueueRelease(queue);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
    wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, bytes,
                       {nullptr, WGPUCallbackMode_AllowSpontaneous, ignore, nullptr, nullptr});
    wgpuDevicePoll(device, 1, nullptr);
    std::vector<int> data(count);
    std::memcpy(data.data(), wgpuBufferGetConstMappedRange(staging, 0, bytes), bytes);
    return data;
  }

  WGPUDevice device = nullptr;
  /// What its callbacks for errors and for a loss were told.
  std::vector<std::string> heard;

 private:
  static void hear(void* self, WGPUStringView text) {
    static_cast<WgpuApplication*>(self)->heard.emplace_back(text.data, text.length);
  }

  mutable std::vector<WGPUBuffer> buffers_;
};

}  // namespace anydev
