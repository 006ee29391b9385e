#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include <anydev/anydev.hpp>

#include "base/library.hpp"
#include "errors.hpp"
#include "in_a_child.hpp"
#include "simulator/drivers/cuda_activity.hpp"
#include "simulator/machine.hpp"

namespace anydev {

namespace k = lang;
using Ran = simulated::cuda::Launch;
using Ints = std::vector<int>;

/// Each value of the configuration is another program.
inline const Kernel append_digit{"append_digit", [](k::Config<int>, k::I32 digit, k::InOut<int> x) {
                                   k::exit_if(k::global_id().x >= x.size());
                                   x[k::global_id().x] = x[k::global_id().x] * 10 + digit;
                                 }};

/// The simulated driver runs no PTX.
inline int run_as_append_digit(const Ran& launch) {
  for (int& value : std::span(launch.field<int*>(16), launch.field<std::uint64_t>(24)))
    value = value * 10 + launch.field<int>(32);
  return 0;
}

/// A test of the CUDA runtime on the simulated driver.
struct OnCuda : testing::Test {
  OnCuda() {
    machine.offer_compiler();
    machine.set_variable("ANYDEV_CACHE_DIR", machine.path("/cache"));
  }

  void add_card(simulated::Card changes = {}) {
    changes.emplace("apis", "cuda");
    machine.add(simulated::nvidia(changes));
  }

  template <class Function>
  static Function* driver_function(const char* symbol) {
    return base::Library("libcuda.so.1").find<Function>(symbol);
  }

  static simulated::cuda::Activity& driver() {
    return *driver_function<simulated::cuda::Activity*()>("cuSimulatedActivity")();
  }

  static std::ptrdiff_t calls_of(const char* symbol) { return std::ranges::count(driver().calls, symbol); }

  /// A driver and a shared client last as long as their process. Kernels act as `append_digit` does.
  static void in_own_process(const std::function<void()>& checks) {
    in_a_child([&] {
      driver().kernel = run_as_append_digit;
      checks();
      EXPECT_THAT(driver().misuses, testing::IsEmpty());
    });
  }

  /// The same, with the client of a new card.
  void with_gpu(const std::function<void(const Client&)>& checks, const simulated::Card& changes = {}) {
    add_card(changes);
    in_own_process([&] { checks(open("cuda:0")); });
  }

  static void append(const Client& client, int digit, const Buffer<int>& x, int program = 0) {
    client.launch(append_digit, {.threads = x.size()}, program, digit, x);
  }

  simulated::Machine machine;
};

}  // namespace anydev
