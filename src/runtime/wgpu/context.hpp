#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include <anydev/device/info.hpp>

#include "discovery/probes/wgpu.hpp"
#include "drivers/wgpu_compute.hpp"

namespace anydev::runtime::wgpu {

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

/// An adapter, opened with its own limits. Every call to wgpu is made under `lock()`: on GL, wgpu aborts if one thread
/// is kept waiting by another for long.
class Context {
 public:
  Context(Device device, const DeviceInfo& info);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const drivers::wgpu::ComputeApi api;

  /// Throws `device_lost` once the device is.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const;

  /// Throws what wgpu has reported to this thread since the last check. `doing` completes "while ...".
  void check(const char* doing) const;
  /// The same, for a failure that leaves queued work undone, so that nothing on the device can be trusted.
  void check_or_lose(const char* doing) const;

  /// Lets wgpu run its callbacks, then asks `is_done` under the lock.
  bool poll(const std::function<bool()>& is_done) const;
  /// wgpu's own wait would hold the lock, and aborts if it times out.
  void wait_until(const std::function<bool()>& is_done) const;

  template <class Handle>
  struct Release {
    const Context* context;
    void (*function)(Handle);
    void operator()(Handle object) const {
      if (context->is_inherited()) return;
      const std::scoped_lock held(context->mutex_);
      function(object);
    }
  };
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;

  template <class Handle>
  Owned<Handle> own(Handle handle, void (*release)(Handle)) const {
    return Owned<Handle>(handle, {this, release});
  }

  /// Makes an object by `create(device, &descriptor)`.
  template <class Handle, class Descriptor>
  Owned<Handle> make(const char* doing, void (*release)(Handle), Handle (*create)(WGPUDevice, const Descriptor*),
                     const std::type_identity_t<Descriptor>& descriptor) const {
    const auto held = lock();
    Owned<Handle> made = own(create(native(), &descriptor), release);
    check(doing);
    return made;
  }

  Owned<WGPUBuffer> new_buffer(std::uint64_t bytes, WGPUBufferUsage usage) const;

  bool has(auto feature) const {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): wgpu extends the standard's enum.
    return api.adapter_has_feature(adapter_.get(), static_cast<WGPUFeatureName>(feature)) != 0;
  }
  const WGPULimits& limits() const { return limits_; }
  Device device() const { return name_; }
  WGPUDevice native() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }
  bool is_lost() const { return lost_; }

 private:
  bool is_inherited() const;
  Owned<WGPUDevice> request_device();
  void lose(const std::string& why) const;

  Device name_;
  std::uint32_t fork_generation_;
  mutable std::recursive_mutex mutex_;
  mutable std::atomic<bool> lost_{false};
  mutable std::string lost_by_;
  discovery::OwnedAdapter adapter_;
  WGPULimits limits_{};
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
};

template <class Handle>
using Owned = Context::Owned<Handle>;

inline constexpr WGPUBufferUsage kernel_memory =
    WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;

}  // namespace anydev::runtime::wgpu
