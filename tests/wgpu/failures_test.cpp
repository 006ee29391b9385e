// The real wgpu-native on a software driver, with each call in turn refused, out of memory, or made on a lost device.

#include <gmock/gmock.h>

#include <anydev/anydev.hpp>

#include "base/library.hpp"
#include "client/scenarios.hpp"
#include "client/state.hpp"
#include "errors.hpp"
#include "in_a_child.hpp"
#include "runtime/wgpu/backend.hpp"
#include "simulator/drivers/wgpu_activity.hpp"
#include "simulator/machine.hpp"

namespace anydev {
namespace {

using scenarios::failure_of;
using scenarios::use_everything;
using simulated::wgpu::Call;
using simulated::wgpu::Fault;
using testing::AnyOf;

class WgpuFailure : public testing::Test {
 protected:
  WgpuFailure() {
    machine_.add(simulated::intel());
    // Or else each start of Mesa complains on standard error.
    machine_.set_variable("XDG_RUNTIME_DIR", machine_.path("/"));
    machine_.install("wgpu_in_disguise", "/usr/lib/libwgpu_native.so");
  }

  static simulated::wgpu::Activity& wgpu() {
    return *base::Library("libwgpu_native.so").find<simulated::wgpu::Activity*()>("wgpuSimulatedActivity")();
  }

  /// A client that is not the shared one, so it closes.
  static Client open_own() {
    const Device device = Device::vulkan();
    return detail::make_client(device, runtime::wgpu::open(device, describe(device)));
  }

  /// The calls of some work, which can then be made to fail by their places.
  static std::vector<Call> calls_of(const std::function<void()>& work) {
    wgpu().calls.clear();
    work();
    return std::exchange(wgpu().calls, {});
  }

  static void fail_each_call(Fault fault, const char* kind, const testing::Matcher<Reason>& reasons) {
    const std::vector<Call> calls = calls_of([] { use_everything(open_own(), 0); });
    int faults = 0;
    for (std::size_t place = 0; place < calls.size(); ++place) {
      if (fault != Fault::loss && !calls[place].can_be_refused) continue;
      SCOPED_TRACE(calls[place].symbol + ", call " + std::to_string(place));
      wgpu().calls.clear();
      wgpu().failure = {place, fault};
      std::optional<Client> gpu;
      const std::optional<Error> error = failure_of([&] { use_everything(gpu.emplace(open_own()), 0); });
      ASSERT_FALSE(wgpu().failure);
      ++faults;
      if (error) {
        EXPECT_THAT(error->reason(), reasons) << error->what();
      }

      const std::optional<Error> later = gpu ? failure_of([&] { use_everything(*gpu, 0); }) : error;
      if (gpu && later) {
        EXPECT_TRUE(says(*later, Reason::device_lost));
      }
      gpu.reset();
      auto live = wgpu().live();
      // Letting go of a lost one could abort.
      if (later && later->reason() == Reason::device_lost) std::erase_if(live, is_of_the_device);
      EXPECT_THAT(live, testing::IsEmpty());
    }
    scenarios::report_faults(kind, faults);
  }

 private:
  static bool is_of_the_device(const std::pair<const std::string, std::size_t>& live) {
    return live.first == "device" || live.first == "queue";
  }

  simulated::Machine machine_;
};

TEST_F(WgpuFailure, EachCallMayBeRefused) {
  in_a_child([] { fail_each_call(Fault::refusal, "refusals", AnyOf(Reason::driver_error, Reason::device_lost)); });
}

TEST_F(WgpuFailure, EachCallMayRunOutOfMemory) {
  in_a_child([] {
    fail_each_call(Fault::out_of_memory, "lack of memory",
                   AnyOf(Reason::out_of_memory, Reason::driver_error, Reason::device_lost));
  });
}

TEST_F(WgpuFailure, TheDeviceMayBeLostBeforeEachCall) {
  in_a_child([] { fail_each_call(Fault::loss, "losses", Reason::device_lost); });
}

TEST_F(WgpuFailure, WhateverRunsOutOfMemoryGetsTheCache) {
  in_a_child([] {
    const auto with_a_cache = [] {
      const Client gpu = open_own();
      gpu.uninitialized<int>(1000);
      return gpu;
    };
    const std::vector<Call> calls = calls_of([gpu = with_a_cache()] { use_everything(gpu, 0); });
    int faults = 0;
    for (std::size_t place = 0; place < calls.size(); ++place) {
      if (calls[place].symbol != "wgpuDeviceCreateBuffer") continue;
      const Client gpu = with_a_cache();
      wgpu().calls.clear();
      wgpu().failure = {place, Fault::out_of_memory};
      EXPECT_NO_THROW(use_everything(gpu, 0)) << place;
      faults += wgpu().failure ? 0 : 1;
    }
    scenarios::report_faults("buffers refused", faults);
  });
}

TEST_F(WgpuFailure, AWaitThatFailsLeavesAKernelsFaultForTheNext) {
  in_a_child([] {
    const Client gpu = open_own();
    const Kernel overrun{"overrun", [](lang::Out<int> x) { x[x.size()] = 1; }};
    const auto x = gpu.zeros<int>(1);
    const auto fault = [&] {
      gpu.launch(overrun, {.threads = 1}, x);
      return error_of([&] { gpu.wait(); });
    };
    fault();
    const std::vector<Call> calls = calls_of(fault);
    const auto map = std::ranges::find(calls, "wgpuBufferMapAsync", &Call::symbol);
    wgpu().failure = {static_cast<std::size_t>(map - calls.begin()), Fault::refusal};
    EXPECT_TRUE(says(fault(), Reason::driver_error, "downloading"));
    EXPECT_TRUE(says(error_of([&] { gpu.wait(); }), Reason::kernel_fault, "overrun"));
    EXPECT_NO_THROW(gpu.wait());
  });
}

}  // namespace
}  // namespace anydev
