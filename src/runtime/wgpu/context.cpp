#include "runtime/wgpu/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

#include "base/fork.hpp"
#include "base/text.hpp"

namespace anydev::runtime::wgpu {
namespace {

struct Failure {
  WGPUErrorType type;
  std::string message;
};

/// wgpu reports a failure to a callback, on the thread whose call failed, before that call returns.
thread_local std::optional<Failure> first_failure;

std::string text_of(WGPUStringView view) {
  constexpr std::size_t longest = 2000;
  if (view.data == nullptr) return {};
  return std::string(base::trim({view.data, strnlen(view.data, std::min(view.length, longest))}));
}

/// A driver that a parent process started has lost its threads in a child.
void require_own_drivers(Device device) {
  static const std::uint32_t started_in = base::fork_generation();
  if (started_in == base::fork_generation()) return;
  throw Error(Reason::forked_after_init,
              fmt::format("{} cannot be opened: wgpu was started before this process was forked", device.to_string()),
              "fork before opening a GPU, or start the child with exec or spawn");
}

}  // namespace

Context::Context(Device device, const DeviceInfo& info)
    : name_(device),
      fork_generation_(base::fork_generation()),
      adapter_((require_own_drivers(device), discovery::find_adapter(api, device, info))),
      device_(request_device()),
      queue_(own(api.device_queue(native()), api.release_queue)) {}

Owned<WGPUDevice> Context::request_device() {
  api.adapter_limits(adapter_.get(), &limits_);
  std::vector<WGPUFeatureName> features;
  for (const unsigned wanted :
       std::initializer_list<unsigned>{WGPUFeatureName_TimestampQuery, WGPUNativeFeature_ShaderF64,
                                       WGPUNativeFeature_ShaderInt64, WGPUNativeFeature_Subgroup}) {
    if (has(wanted)) features.push_back(static_cast<WGPUFeatureName>(wanted));
  }

  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits_;
  // Without either callback, wgpu aborts.
  descriptor.deviceLostCallbackInfo.mode = WGPUCallbackMode_AllowSpontaneous;
  descriptor.deviceLostCallbackInfo.userdata1 = this;
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message,
                                                  void* context,
                                                  void*) { static_cast<Context*>(context)->lose(text_of(message)); };
  descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message,
                                                       void*, void*) {
    if (!first_failure) first_failure = {type, text_of(message)};
  };

  WGPUDevice opened = nullptr;
  std::string refusal;
  api.request_device(adapter_.get(), &descriptor,
                     {nullptr, WGPUCallbackMode_AllowSpontaneous,
                      [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* result, void* why) {
                        *static_cast<WGPUDevice*>(result) = device;
                        *static_cast<std::string*>(why) = text_of(message);
                      },
                      static_cast<void*>(&opened), &refusal});
  if (opened != nullptr) return own(opened, api.release_device);
  throw Error(Reason::driver_error, fmt::format("{} does not open: {}", name_.to_string(), refusal),
              "update the GPU's driver");
}

bool Context::is_inherited() const { return fork_generation_ != base::fork_generation(); }

void Context::lose(const std::string& why) const {
  const std::scoped_lock held(mutex_);
  if (!lost_) lost_by_ = why;
  lost_ = true;
}

std::unique_lock<std::recursive_mutex> Context::lock() const {
  std::unique_lock held(mutex_);
  if (!lost_) return held;
  throw Error(Reason::device_lost, fmt::format("{} is lost: {}", name_.to_string(), lost_by_),
              "open it again, and make its buffers anew");
}

void Context::check(const char* doing) const {
  const std::optional<Failure> failure = std::exchange(first_failure, std::nullopt);
  const auto held = lock();
  if (!failure) return;
  throw Error(failure->type == WGPUErrorType_OutOfMemory ? Reason::out_of_memory : Reason::driver_error,
              fmt::format("{} failed while {}: {}", name_.to_string(), doing, failure->message));
}

void Context::check_or_lose(const char* doing) const {
  if (first_failure) lose(fmt::format("it failed while {}: {}", doing, first_failure->message));
  check(doing);
}

bool Context::poll(const std::function<bool()>& is_done) const {
  const auto held = lock();
  if (is_done()) return true;
  api.poll(native(), 0, nullptr);
  check_or_lose("waiting");
  return is_done();
}

void Context::wait_until(const std::function<bool()>& is_done) const {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  for (const Clock::time_point start = Clock::now(); !poll(is_done);) {
    // Late by a small share of the wait at most.
    const Clock::duration waited = Clock::now() - start;
    waited < 200us ? std::this_thread::yield()
                   : std::this_thread::sleep_for(std::min<Clock::duration>(waited / 16, 1ms));
  }
}

Owned<WGPUBuffer> Context::new_buffer(std::uint64_t bytes, WGPUBufferUsage usage) const {
  return make("allocating", api.release_buffer, api.create_buffer, {nullptr, {}, usage, bytes, 0});
}

}  // namespace anydev::runtime::wgpu
