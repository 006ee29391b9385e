// What the HIP runtime does not share with CUDA's, on the simulated driver. The conformance suite has the rest.

#include <dlpack/dlpack.h>
#include <gmock/gmock.h>

#include <anydev/anydev.hpp>

#include "base/library.hpp"
#include "client/scenarios.hpp"
#include "client/state.hpp"
#include "errors.hpp"
#include "in_a_child.hpp"
#include "runtime/hip/backend.hpp"
#include "simulator/drivers/cuda_activity.hpp"
#include "simulator/machine.hpp"

namespace anydev {
namespace {

namespace k = lang;
using Ints = std::vector<int>;

const Kernel append_digit{"append_digit", [](k::I32 digit, k::InOut<int> x) {
                            k::exit_if(k::global_id().x != 0);
                            x[0] = x[0] * 10 + digit;
                          }};

void expect_to_work(const Client& gpu) {
  const auto x = gpu.upload(Ints{4});
  gpu.launch(append_digit, {.threads = 1}, 2, x);
  EXPECT_EQ(gpu.download(x), Ints{42});
}

struct Hip : testing::Test {
  Hip() {
    machine.offer_compiler();
    machine.set_variable("ANYDEV_CACHE_DIR", machine.path("/cache"));
    add_card();
  }

  void add_card(simulated::Card changes = {}) {
    changes.emplace("apis", "hip");
    machine.add(simulated::amd(changes));
  }

  template <class Function>
  static Function* driver_function(const char* symbol) {
    return base::Library("/opt/rocm/lib/libamdhip64.so.6").find<Function>(symbol);
  }

  static simulated::cuda::Activity& driver() {
    return *driver_function<simulated::cuda::Activity*()>("hipSimulatedActivity")();
  }

  /// A driver and a shared client last as long as their process.
  static void with_gpu(const std::function<void(const Client&)>& checks) {
    in_a_child([&] {
      checks(open("hip:0"));
      EXPECT_THAT(driver().misuses, testing::IsEmpty());
    });
  }

  /// Those that append_digit takes in a new process.
  int compilations() {
    const int before = machine.calls("hiprtc create");
    in_a_child([] {
      const Client gpu = open("hip:0");
      expect_to_work(gpu);
    });
    return machine.calls("hiprtc create") - before;
  }

  simulated::Machine machine;
};

TEST_F(Hip, RunsOnRocm7) {
  machine.remove("/opt/rocm");
  machine.install("hip", "/opt/rocm/lib/libamdhip64.so.7");
  machine.install("hiprtc", "/opt/rocm/lib/libhiprtc.so.7");
  machine.set("hip.version", "70051831");
  in_a_child([] {
    expect_to_work(open("hip:0"));
    EXPECT_THAT(open("hip:0").properties().target, testing::StartsWith("gfx1030 (HIP 7.0.51831, "));
  });
}

TEST_F(Hip, RefusesRocm5AndAutoMovesOn) {
  machine.set("hip.version", "50731921");
  in_a_child([] {
    EXPECT_TRUE(says(error_of([] { open("hip:0"); }), Reason::driver_too_old, "ROCm 6"));
    EXPECT_TRUE(open("auto").device().is_cpu());
  });
}

TEST_F(Hip, PromisesIeeeFloatsOnlyFromRocm62) {
  with_gpu([](const Client& gpu) { EXPECT_TRUE(gpu.properties().ieee_floats); });
  machine.set("hip.version", "60140093");
  with_gpu([](const Client& gpu) { EXPECT_FALSE(gpu.properties().ieee_floats); });
}

TEST_F(Hip, NeedsTheCompilerOfItsOwnRelease) {
  machine.remove("/opt/rocm/lib/libhiprtc.so.6");
  machine.install("hiprtc", "/usr/lib/libhiprtc.so.7");
  in_a_child([] { EXPECT_TRUE(says(error_of([] { open("hip:0"); }), Reason::no_driver, "libhiprtc.so.6")); });
  machine.install("hiprtc", "/opt/rocm/lib/libhiprtc.so");
  with_gpu(expect_to_work);
}

TEST_F(Hip, CodeIsCachedForOneTargetAndOneRelease) {
  EXPECT_GT(compilations(), 0);
  EXPECT_EQ(compilations(), 0);
  machine.change(0, "gfx", "gfx90a:sramecc+:xnack-");
  EXPECT_GT(compilations(), 0);
  machine.change(0, "gfx", "gfx90a:sramecc+:xnack+");
  EXPECT_GT(compilations(), 0);
  machine.set("hip.version", "60241135");
  EXPECT_GT(compilations(), 0);

  const std::string compiler = machine.path("/opt/rocm/lib/libhiprtc.so.6");
  std::filesystem::copy_file(compiler, compiler + ".9");
  std::filesystem::remove(compiler);
  std::filesystem::create_symlink(compiler + ".9", compiler);
  EXPECT_GT(compilations(), 0);
  EXPECT_EQ(compilations(), 0);
}

TEST_F(Hip, CompilesWithARocmThatInsistsOnItsHeader) {
  machine.set("hiprtc.refuses", "--hiprtc-no-builtin-header");
  with_gpu(expect_to_work);
  EXPECT_EQ(machine.calls("hiprtc destroy"), machine.calls("hiprtc create"));
}

TEST_F(Hip, AFailedCompilationQuotesTheLog) {
  machine.set("hiprtc.refuses", "--offload-arch=gfx1030");
  in_a_child([] {
    EXPECT_TRUE(says(error_of([] { expect_to_work(open("hip:0")); }), Reason::self_test_failed,
                     "unsupported option '--offload-arch=gfx1030'"));
  });
}

TEST_F(Hip, EachCallOfHiprtcMayFail) {
  // So that a kernel takes both attempts, and the first one's log is read.
  machine.set("hiprtc.refuses", "--hiprtc-no-builtin-header");
  machine.set_variable("ANYDEV_CACHE_DIR", "/dev/null");
  in_a_child([] {
    const auto open_own = [hip = select("hip:0")] {
      return detail::make_client(hip.device, runtime::hip::open(hip.device, hip.info));
    };
    expect_to_work(open_own());
    auto& hiprtc =
        *base::Library("/opt/rocm/lib/libhiprtc.so.6").find<simulated::cuda::Activity*()>("hiprtcSimulatedActivity")();
    const std::vector<std::string> calls = hiprtc.calls;
    const auto second_attempt = std::find(calls.begin() + 1, calls.end(), "hiprtcCreateProgram");
    ASSERT_NE(second_attempt, calls.end());
    for (auto call = calls.begin(); call != calls.end(); ++call) {
      const Client gpu = open_own();
      hiprtc.failure = {*call, std::count(calls.begin(), call + 1, *call), 11};
      if (call >= second_attempt) {
        EXPECT_TRUE(says(error_of([&] { expect_to_work(gpu); }), Reason::invalid_kernel, "error 11")) << *call;
      }
      expect_to_work(gpu);
      EXPECT_FALSE(hiprtc.failure);
    }
    EXPECT_THAT(driver().live, testing::IsEmpty());
    scenarios::report_faults("calls of hiprtc", std::ssize(calls));
  });
  EXPECT_EQ(machine.calls("hiprtc destroy"), machine.calls("hiprtc create"));
}

TEST_F(Hip, EightThreadsPassBuffersAroundAndLeaveNoObject) {
  with_gpu([](const Client& gpu) {
    scenarios::soak(gpu, 0, 8);
    const auto live = driver().live;
    scenarios::soak(gpu, 1, 8);
    EXPECT_EQ(driver().live, live);
  });
}

TEST_F(Hip, AZeroThatMayBeSelectedIsHiddenFromTheCompiler) {
  const Kernel clip{"clip", [](k::Config<int> limit, k::InOut<float> x) {
                      const k::F32 value = x[0];
                      x[0] = k::select(value < static_cast<float>(*limit), value, static_cast<float>(*limit));
                    }};
  with_gpu([&](const Client& gpu) {
    const auto code = [&](int limit) { return gpu.inspect(clip, {.threads = 1}, limit, Buffer<float>()).code; };
    EXPECT_THAT(code(0), testing::HasSubstr(": hidden(v"));
    EXPECT_THAT(code(1), testing::Not(testing::HasSubstr("hidden(v")));
  });
}

TEST_F(Hip, RefusesACardThatIsNotTheOneListed) {
  add_card();
  in_a_child([&] {
    const Placement listed = select("hip:0");
    machine.set_variable("HIP_VISIBLE_DEVICES", "1,0");
    const Error error = error_of([&] { runtime::hip::open(listed.device, listed.info); });
    EXPECT_TRUE(says(error, Reason::no_such_device, "0000:3b:00.0", "0000:3a:00.0"));
  });
}

TEST_F(Hip, LeavesTheCallersDeviceCurrentAndNoErrorBehind) {
  add_card({{"gfx", "gfx90a"}, {"free", "0.001"}});
  with_gpu([](const Client& first) {
    const auto current = [] {
      int device = -1;
      driver_function<int(int*)>("hipGetDevice")(&device);
      return device;
    };
    const Client second = open("hip:1");
    expect_to_work(second);
    EXPECT_TRUE(says(error_of([&] { second.uninitialized<int>(1 << 20); }), Reason::out_of_memory));
    EXPECT_EQ(current(), 0);
    EXPECT_EQ(driver_function<int()>("hipGetLastError")(), 0);

    ASSERT_EQ(driver_function<int(int)>("hipSetDevice")(1), 0);
    expect_to_work(first);
    EXPECT_EQ(current(), 1);
  });
}

TEST_F(Hip, AGridStaysBelow2To32Threads) {
  with_gpu([](const Client& gpu) {
    driver().kernel = [](const auto&) { return 0; };
    const std::uint32_t most = gpu.properties().max_blocks[0];
    const auto launch = [&](std::uint32_t blocks) {
      gpu.launch(append_digit, {.blocks = blocks, .block = 1000}, 0, Buffer<int>());
    };
    launch(most);
    gpu.wait();
    EXPECT_EQ(driver().launches.back().grid[0], 4'194'303);
    EXPECT_TRUE(says(error_of([&] { launch(most + 1); }), Reason::invalid_argument, "cannot be launched"));
  });
}

TEST_F(Hip, AGraphMayBeDroppedWhileQueued) {
  for (const auto& [version, waits] : {std::pair{"60140093", true}, {"60241134", false}}) {
    machine.set("hip.version", version);
    with_gpu([&](const Client& gpu) {
      const auto x = gpu.upload(Ints{1});
      driver().launches.clear();
      std::optional<Graph> graph(gpu);
      graph->add(append_digit, {.threads = 1}, 2, x);
      graph->replay();
      graph.reset();
      EXPECT_THAT(driver().calls, testing::Contains("hipGraphLaunch"));
      EXPECT_EQ(driver().launches.size(), waits ? 1 : 0);
      EXPECT_EQ(gpu.download(x), Ints{12});
    });
  }
}

TEST_F(Hip, AStickyErrorIsDeviceLostFromThenOn) {
  with_gpu([](const Client& gpu) {
    driver().kernel = [](const auto&) { return 700; };
    EXPECT_TRUE(says(error_of([&] { expect_to_work(gpu); }), Reason::device_lost, "700 (hipError"));
    EXPECT_TRUE(says(error_of([&] { gpu.new_stream(); }), Reason::device_lost));
    EXPECT_TRUE(says(error_of([&] { client(gpu.device()); }), Reason::device_lost));
  });
}

TEST_F(Hip, AForkedChildIsRefusedAndNeverCallsTheDriver) {
  add_card();
  with_gpu([](const Client& gpu) {
    auto x = gpu.upload(Ints{1});
    in_a_child([&] {
      driver().calls.clear();
      EXPECT_TRUE(says(error_of([&] { gpu.download(x); }), Reason::forked_after_init));
      EXPECT_TRUE(says(error_of([] { open("hip:1"); }), Reason::forked_after_init));
      x = {};
      EXPECT_THAT(driver().calls, testing::IsEmpty());
    });
    expect_to_work(gpu);
  });
}

TEST_F(Hip, ATensorOnAnotherLibrarysStreamIsSharedThroughDlpackWithoutWaiting) {
  with_gpu([](const Client& gpu) {
    const Client theirs = gpu.new_stream();
    const Client borrowed = gpu.on_stream(theirs.native());
    EXPECT_EQ(borrowed.native().queue, theirs.native().queue);
    const auto x = borrowed.upload(Ints{1});
    driver().launches.clear();
    borrowed.launch(append_digit, {.threads = 1}, 2, x);

    DLManagedTensorVersioned* shared = to_dlpack(Tensor(borrowed, x, {1}));
    EXPECT_THAT(driver().launches, testing::IsEmpty());
    EXPECT_EQ(shared->dl_tensor.device.device_type, kDLROCM);
    const Tensor back = from_dlpack(shared, theirs);
    EXPECT_EQ(back.device().to_string(), "hip:0");
    EXPECT_EQ(back.download<int>(), Ints{12});
  });
}

}  // namespace
}  // namespace anydev
