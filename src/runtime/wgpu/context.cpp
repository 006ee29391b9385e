#include "runtime/wgpu/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/fork.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "codegen/source/wgsl.hpp"
#include "device/kernel_room.hpp"
#include "discovery/probes/wgpu.hpp"

namespace anydev::runtime::wgpu {
namespace {

// wgpu-native reports most failures of these two kinds as validation errors, so only their words tell them apart.
constexpr const char* out_of_memory_words = "Not enough memory left";
constexpr const char* lost_words = "Parent device is lost";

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

Context::Context(Device device, drivers::wgpu::ComputeApi library)
    : api(std::move(library)), name_(device), fork_generation_(base::fork_generation()) {}

Context::Context(Device device, const DeviceInfo& info) : Context(device, drivers::wgpu::ComputeApi()) {
  require_own_drivers(device);
  take(request_device(discovery::find_adapter(api, device, info).get()));
}

Context::Context(Device device, const ExistingWgpu& existing)
    : Context(device, drivers::wgpu::ComputeApi(existing.library)) {
  api.hold_device(static_cast<WGPUDevice>(existing.device));
  take(static_cast<WGPUDevice>(existing.device));
}

Context::~Context() {
  // Its last release waits for it, and aborts if the driver has lost it.
  if (lost_) std::ignore = device_.release();
}

void Context::take(WGPUDevice device) {
  device_ = own(device, api.release_device);
  queue_ = own(api.device_queue(device), api.release_queue);
  api.device_limits(device, &limits_);
}

WGPUDevice Context::request_device(WGPUAdapter adapter) {
  WGPULimits limits{};
  api.adapter_limits(adapter, &limits);
  std::vector<WGPUFeatureName> features;
  for (const unsigned wanted : std::initializer_list<unsigned>{
           WGPUFeatureName_TimestampQuery, WGPUFeatureName_ShaderF16, WGPUNativeFeature_ShaderF64,
           WGPUNativeFeature_ShaderInt64, WGPUNativeFeature_Subgroup}) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): wgpu extends the standard's enum.
    const auto feature = static_cast<WGPUFeatureName>(wanted);
    if (api.adapter_has_feature(adapter, feature) != 0) features.push_back(feature);
  }

  WGPUDeviceDescriptor descriptor{};
  descriptor.requiredFeatureCount = features.size();
  descriptor.requiredFeatures = features.data();
  descriptor.requiredLimits = &limits;
  // Without either callback, wgpu aborts. They hear only what no scope does, or what a later call reports again.
  descriptor.deviceLostCallbackInfo.mode = WGPUCallbackMode_AllowSpontaneous;
  descriptor.deviceLostCallbackInfo.callback = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message,
                                                  void*, void*) { base::log("wgpu: " + text_of(message)); };
  descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void*,
                                                       void*) { base::log("wgpu: " + text_of(message)); };

  WGPUDevice opened = nullptr;
  std::string refusal;
  api.request_device(adapter, &descriptor,
                     {nullptr, WGPUCallbackMode_AllowSpontaneous,
                      [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* result, void* why) {
                        *static_cast<WGPUDevice*>(result) = device;
                        *static_cast<std::string*>(why) = text_of(message);
                      },
                      static_cast<void*>(&opened), &refusal});
  if (opened != nullptr) return opened;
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
  if (lost_) throw_lost();
  return held;
}

void Context::throw_lost() const {
  const std::scoped_lock held(mutex_);
  throw Error(Reason::device_lost, fmt::format("{} is lost: {}", name_.to_string(), lost_by_),
              is_applications() ? "register a new device, and make its buffers anew"
                                : "open it again, and make its buffers anew");
}

Context::Scopes::Scopes(const Context& context) : context_(context) {
  for (const WGPUErrorFilter kind : {WGPUErrorFilter_OutOfMemory, WGPUErrorFilter_Validation}) {
    context.api.push_scope(context.native(), kind);
    ++open_;
  }
}

std::optional<std::string> Context::Scopes::pop() {
  using Failure = std::optional<std::string>;
  const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void* result, void*) {
    if (type == WGPUErrorType_NoError) return;
    *static_cast<Failure*>(result) = type == WGPUErrorType_OutOfMemory ? out_of_memory_words : text_of(message);
  };
  Failure failure;
  for (; open_ > 0; --open_)
    context_.api.pop_scope(context_.native(), {nullptr, WGPUCallbackMode_AllowSpontaneous, note, &failure, nullptr});
  return failure;
}

std::optional<std::string> Context::Scopes::close() {
  std::optional<std::string> failure = pop();
  if (!failure || !failure->contains(lost_words)) return failure;
  context_.lose("the driver reset it, or the application destroyed it");
  context_.throw_lost();
}

void Context::fail(const char* doing, const std::string& failure) const {
  throw Error(failure.contains(out_of_memory_words) ? Reason::out_of_memory : Reason::driver_error,
              fmt::format("{} failed while {}: {}", name_.to_string(), doing, failure));
}

void Context::fail_for_good(const char* doing, const std::string& failure) const {
  lose(fmt::format("it failed while {}: {}", doing, failure));
  throw_lost();
}

void Context::require_alive() const { make("asking after it", api.release_group_layout, api.create_group_layout, {}); }

bool Context::poll(const std::function<bool()>& is_done) const {
  const auto held = lock();
  if (is_done()) return true;
  api.poll(native(), 0, nullptr);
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

std::uint64_t Context::largest_buffer() const {
  return std::min({limits_.maxBufferSize, limits_.maxStorageBufferBindingSize, kernel_room::largest_wgpu_buffer}) / 4 *
         4;
}

Owned<WGPUBuffer> Context::new_buffer(std::uint64_t bytes, WGPUBufferUsage usage) const {
  return make("allocating", api.release_buffer, api.create_buffer, {nullptr, {}, usage, bytes, 0});
}

}  // namespace anydev::runtime::wgpu
