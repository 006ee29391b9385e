#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <type_traits>

#include <anydev/device/info.hpp>

#include "drivers/cuda_compute.hpp"

namespace anydev::runtime::cuda {

namespace driver = drivers::cuda;

/// A card's primary context, which PyTorch and the CUDA runtime share. It is current only during a call, so the host
/// program's own current context is left as it was.
class Context {
 public:
  /// Throws `no_such_device` unless the card has the UUID in `info`.
  Context(Device device, const DeviceInfo& info);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const driver::ComputeApi api;

  /// Calls the driver, and gives its result.
  template <class Function, class... Argument>
  driver::Result attempt(Function* function, Argument... arguments) const noexcept {
    if (const driver::Result refused = enter(); refused != driver::success) return refused;
    const driver::Result result = function(arguments...);
    leave();
    return result;
  }

  /// The same, with a failure thrown. `doing` completes "while ...".
  template <class Function, class... Argument>
  void call(const char* doing, Function* function, Argument... arguments) const {
    check(attempt(function, arguments...), doing);
  }

  void check(driver::Result result, const char* doing) const;

  template <class Handle>
  struct Destroy {
    const Context* context;
    driver::Result (*function)(Handle);
    void operator()(Handle object) const { context->attempt(function, object); }
  };
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<Handle>>;

  /// Makes an object by `create(&handle, arguments...)`, to be ended by `destroy`.
  template <class Handle, class... Parameter, class... Argument>
  Owned<Handle> make(const char* doing, driver::Result (*destroy)(Handle),
                     driver::Result (*create)(Handle*, Parameter...), Argument... arguments) const {
    Handle handle = nullptr;
    call(doing, create, &handle, arguments...);
    return own(handle, destroy);
  }

  template <class Handle>
  Owned<Handle> own(Handle handle, driver::Result (*destroy)(Handle)) const {
    return Owned<Handle>(handle, {this, destroy});
  }

  std::uint32_t attribute(int which) const;
  Device device() const { return device_; }
  driver::Context native() const { return context_; }
  bool is_lost() const { return lost_by_ != driver::success; }

 private:
  driver::Result enter() const noexcept;
  void leave() const noexcept;

  Device device_;
  driver::Handle card_ = 0;
  driver::Context context_ = nullptr;
  std::uint32_t fork_generation_;
  mutable std::atomic<driver::Result> lost_by_{driver::success};
};

}  // namespace anydev::runtime::cuda
