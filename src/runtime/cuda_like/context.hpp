#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <type_traits>

#include <anydev/device/value.hpp>
#include <anydev/error.hpp>

#include "drivers/cuda_like.hpp"

namespace anydev::runtime::cuda_like {

namespace driver = drivers::cuda_like;

/// An open card of CUDA or HIP. It is current only during a call, so what the host program has made current is left as
/// it was.
class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  const driver::Api api;

  /// Calls the driver, and gives its result.
  template <class Function, class... Argument>
  driver::Result attempt(Function* function, Argument... arguments) const noexcept {
    if (is_inherited()) return driver::error_not_initialized;
    if (is_lost()) return lost_by_;
    int host_state = 0;
    if (const driver::Result refused = enter(host_state); refused != driver::success) return refused;
    const driver::Result result = function(arguments...);
    leave(host_state, result);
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

  Device device() const { return device_; }
  bool is_lost() const { return lost_by_ != driver::success; }

  /// With the one parameter of `ptx_abi.hpp`.
  struct Launch {
    driver::Function function;
    std::array<unsigned, 3> blocks;
    unsigned threads;
    unsigned shared_bytes;
    driver::Stream stream;
    void* parameter;
  };
  virtual driver::Result launch(Launch work) const noexcept;

  /// "CUDA" or "HIP".
  virtual const char* name() const = 0;
  /// For `NativeStream::context`.
  virtual void* native() const = 0;
  /// Whether a graph may be destroyed while it is queued.
  virtual bool keeps_running_graphs() const = 0;

 protected:
  Context(Device device, const driver::Api& calls);

  /// This process is a forked child of the one that opened it.
  bool is_inherited() const noexcept;
  /// An ordinal belongs to one process, and a card's description may have come from another. Throws `no_such_device`
  /// unless `matches`.
  void require_identity(bool matches, const std::string& found, const std::string& chosen) const;

 private:
  /// Makes the card current. What it notes in `host_state` is for `leave`.
  virtual driver::Result enter(int& host_state) const noexcept = 0;
  virtual void leave(int host_state, driver::Result result) const noexcept = 0;
  /// "error 2 (its name)".
  virtual std::string describe(driver::Result result) const = 0;
  /// For the results that only this vendor has.
  virtual void throw_if_own(driver::Result result, const std::string& detail) const = 0;

  Device device_;
  std::uint32_t fork_generation_;
  mutable std::atomic<driver::Result> lost_by_{driver::success};
};

}  // namespace anydev::runtime::cuda_like
