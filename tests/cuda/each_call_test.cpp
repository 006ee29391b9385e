// Each call of CUDA's driver and of HIP's fails in turn; and forks and exits, which are the same on both.

#include "client/scenarios.hpp"
#include "client/state.hpp"
#include "cuda/fixture.hpp"
#include "runtime/cuda/backend.hpp"
#include "runtime/hip/backend.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

using scenarios::failure_of;
using scenarios::use_everything;
using Calls = std::vector<std::string>;

constexpr int out_of_memory = 2;
constexpr int illegal_address = 700;
constexpr int unknown_error = 999;

struct Vendor {
  std::string name;
  simulated::Card card;
  const char* library;
  const char* activity;
  /// It is made before each call, to make the card current.
  const char* entering;
};

std::ostream& operator<<(std::ostream& out, const Vendor& vendor) { return out << vendor.name; }

class EachCall : public testing::TestWithParam<Vendor> {
 protected:
  EachCall() {
    machine_.offer_compiler();
    machine_.set_variable("ANYDEV_CACHE_DIR", machine_.path("/cache"));
    for (int card = 0; card < 3; ++card) machine_.add(GetParam().card);
  }

  static Client open_card(int index) { return open(GetParam().name + ":" + std::to_string(index)); }

  static simulated::cuda::Activity& driver() {
    return *base::Library(GetParam().library).find<simulated::cuda::Activity*()>(GetParam().activity)();
  }

  static void with_gpu(const std::function<void(const Client&)>& checks) {
    in_a_child([&] {
      const Client gpu = open_card(0);
      if (gpu.device().is_cuda()) driver().kernel = run_as_append_digit;
      checks(gpu);
      EXPECT_THAT(driver().misuses, testing::IsEmpty());
    });
  }

  static Calls calls_of(const std::function<void()>& work) {
    driver().calls.clear();
    work();
    return std::exchange(driver().calls, {});
  }

  /// Calls `repeat` with each place among the calls, after arming the failure of the call there.
  static void fail_each(
      const Calls& calls, int result, const char* kind, const std::function<void(int)>& repeat, int first = 0,
      const std::function<void()>& prepare = [] {}) {
    int faults = 0;
    for (int place = first; place < std::ssize(calls) && !HasFailure(); ++place) {
      // Going back to the caller's context or device, which worked a moment ago, cannot fail.
      if (calls[place] == "cuCtxPopCurrent_v2" ||
          (calls[place] == "hipSetDevice" && calls[place - 1] != "hipGetDevice"))
        continue;
      SCOPED_TRACE(calls[place] + ", call " + std::to_string(place));
      prepare();
      driver().failure = {calls[place], std::count(calls.begin(), calls.begin() + place + 1, calls[place]), result};
      repeat(place);
      EXPECT_FALSE(driver().failure);
      if (auto* last_error = base::Library(GetParam().library).find<int()>("hipGetLastError")) {
        EXPECT_EQ(last_error(), 0);
      }
      ++faults;
    }
    scenarios::report_faults(kind, faults);
  }

  /// Whether the call ends an object, or makes the card current for that. Its failure has no one to go to.
  static bool ends_an_object(const Calls& calls, int place) {
    const std::string& symbol = calls[calls[place] == GetParam().entering ? place + 1 : place];
    return symbol.contains("Destroy") || symbol.contains("Free");
  }

  static void fail_each_call_of_work(const Client& gpu, int result, Reason reason, const char* kind) {
    std::ptrdiff_t working_calls = 0;
    gpu.trim();
    const Calls calls = calls_of([&] {
      use_everything(gpu, -1, [&] { working_calls = std::ssize(driver().calls); });
      gpu.trim();
    });
    ASSERT_THAT(calls, testing::Contains(testing::EndsWith("GraphLaunch")));
    fail_each(calls, result, kind, [&](int place) {
      auto live = driver().live;
      ++live["module"];
      if (const std::optional<Error> error = failure_of([&] { use_everything(gpu, place); })) {
        EXPECT_TRUE(says(*error, reason));
      } else {
        EXPECT_TRUE(reason == Reason::out_of_memory || place >= working_calls || ends_an_object(calls, place));
      }
      gpu.trim();
      use_everything(gpu, place);
      gpu.trim();
      if (!ends_an_object(calls, place)) {
        EXPECT_EQ(driver().live, live);
      }
    });
  }

 private:
  simulated::Machine machine_;
};

INSTANTIATE_TEST_SUITE_P(, EachCall,
                         testing::Values(Vendor{"cuda", simulated::nvidia({{"apis", "cuda"}}), "libcuda.so.1",
                                                "cuSimulatedActivity", "cuCtxPushCurrent_v2"},
                                         Vendor{"hip", simulated::amd({{"apis", "hip"}}),
                                                "/opt/rocm/lib/libamdhip64.so.6", "hipSimulatedActivity",
                                                "hipGetDevice"}),
                         testing::PrintToStringParamName());

TEST_P(EachCall, OfOpeningMayFail) {
  in_a_child([] {
    // The first leaves a pass of the self-test.
    open_card(0);
    const Calls calls = calls_of([] { open_card(1); });
    ASSERT_THAT(calls, testing::Contains(testing::HasSubstr("StreamCreate")));
    // CUDA's listing comes first, and can do without some answers.
    const auto opening =
        std::max<std::ptrdiff_t>(calls.rend() - std::find(calls.rbegin(), calls.rend(), "cuInit") - 1, 0);
    const auto live = driver().live;
    const auto open_third = [&](int) {
      EXPECT_TRUE(says(error_of([] { open_card(2); }), Reason::driver_error, "999"));
      EXPECT_EQ(driver().live, live);
    };
    fail_each(calls, unknown_error, "calls of opening", open_third, static_cast<int>(opening));
    EXPECT_EQ(open_card(2).device().index(), 2);
    EXPECT_THAT(driver().misuses, testing::IsEmpty());
  });
}

TEST_P(EachCall, OfWorkMayFail) {
  with_gpu(
      [](const Client& gpu) { fail_each_call_of_work(gpu, unknown_error, Reason::driver_error, "calls of work"); });
}

TEST_P(EachCall, OfWorkMayRunOutOfMemory) {
  with_gpu(
      [](const Client& gpu) { fail_each_call_of_work(gpu, out_of_memory, Reason::out_of_memory, "lack of memory"); });
}

// The shared client keeps CUDA's context, and the simulated card is not really lost, so each new client works.
TEST_P(EachCall, OfWorkMayLoseTheCard) {
  with_gpu([](const Client& shared) {
    const auto open_own = [device = shared.device(), info = describe(shared.device())] {
      return detail::make_client(device, (device.is_cuda() ? runtime::cuda::open : runtime::hip::open)(device, info));
    };
    Client gpu = open_own();
    Calls calls;
    calls_of([&] { use_everything(gpu, 0, [&] { calls = driver().calls; }); });
    fail_each(
        calls, illegal_address, "losses",
        [&](int place) {
          if (ends_an_object(calls, place)) {
            use_everything(gpu, 0);
          } else {
            EXPECT_TRUE(says(error_of([&] { use_everything(gpu, 0); }), Reason::device_lost, "700"));
            EXPECT_TRUE(says(error_of([&] { gpu.wait(); }), Reason::device_lost, "700"));
          }
        },
        0, [&] { gpu = open_own(); });
  });
}

TEST_P(EachCall, IsRefusedInEveryChildOfABusyProcess) {
  if (is_sanitized) GTEST_SKIP() << scenarios::why_not_sanitized;
  with_gpu([](const Client& gpu) {
    scenarios::fork_while_busy(gpu, 10, [&] { scenarios::expect_only_the_cpu_to_work(gpu); });
  });
}

TEST_P(EachCall, MayStillBeQueuedAtExit) {
  with_gpu([](const Client& gpu) {
    driver().kernel = [](const Ran&) { return 0; };
    scenarios::queue_work(gpu, 1);
    static const Client stream = gpu.new_stream();
    static const Buffer<int> x = scenarios::queue_work(stream, 1);
    std::exit(0);
  });
}

}  // namespace
}  // namespace anydev
