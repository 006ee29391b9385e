// Metal failing, and mistakes of ownership.

#include "client/scenarios.hpp"
#include "metal/fixture.hpp"

namespace anydev {
namespace {

namespace driver = drivers::metal;
using scenarios::failure_of;
using scenarios::use_everything;
using testing::ElementsAre;

TEST_F(OnMetal, TheSimulationFindsMistakesOfOwnership) {
  machine.add(simulated::apple());
  in_a_child([] {
    const driver::Api api;
    const auto misuses_of = [&](const auto& mistake) {
      {
        const driver::Pool pool(api);
        mistake(api.devices().at(0).get());
      }
      return std::exchange(metal().misuses, {});
    };
    EXPECT_THAT(misuses_of([&](driver::Object gpu) { api.release(api.name(gpu)); }),
                ElementsAre("over-released an NSString"));
    EXPECT_THAT(misuses_of([&](driver::Object gpu) { api.release(api.new_queue(gpu).get()); }),
                ElementsAre("over-released an MTLCommandQueue"));
    EXPECT_THAT(misuses_of([&](driver::Object gpu) { api.length(gpu); }),
                ElementsAre("MTLDevice length: unrecognised selector"));
    EXPECT_THAT(misuses_of([&](driver::Object gpu) {
                  driver::Object freed = api.new_buffer(gpu, 4, 0).release();
                  api.release(freed);
                  api.length(freed);
                }),
                ElementsAre("MTLBuffer length: the object was freed"));
    EXPECT_THAT(metal().leaks(), testing::IsEmpty());

    const driver::Owned gpu = std::move(api.devices().at(0));
    const driver::Owned kept = api.new_buffer(gpu.get(), 4, 0);
    api.name(gpu.get());
    EXPECT_THAT(metal().misuses, ElementsAre("autoreleased an NSString with no pool in place"));
    EXPECT_THAT(metal().leaks(), testing::UnorderedElementsAre("MTLDevice", "MTLBuffer", "NSString"));
  });
}

TEST_F(OnMetal, AProcessThatExitsWithAnObjectFails) {
  machine.add(simulated::apple({{"closed", "1"}}));
  const auto exit_after = [](Client (*open_gpu)()) {
    open_gpu().zeros<int>(1);
    std::exit(0);
  };
  EXPECT_EXIT(exit_after(open_own), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_after([] { return open("metal:0"); }), testing::ExitedWithCode(70), "leaked an MTLCommandQueue");
}

/// Opens a client and uses it. Whatever that throws, the client is then as good as new, or says that it is lost.
std::optional<Error> failure_of_use() {
  std::optional<Client> client;
  std::optional<Error> error = failure_of([&] { use_everything(client.emplace(OnMetal::open_own()), 0); });
  if (const auto later = client ? failure_of([&] { use_everything(*client, 0); }) : std::nullopt) {
    EXPECT_TRUE(says(*later, Reason::device_lost));
    EXPECT_TRUE(error && error->reason() == Reason::device_lost);
  }
  client.reset();
  EXPECT_THAT(OnMetal::metal().leaks(), testing::IsEmpty());
  return error;
}

void fail_each_object() {
  use_everything(OnMetal::open_own(), 0);
  const std::map<std::string, int> sent = OnMetal::metal().sent;
  int faults = 0;
  for (const char* selector : {"newCommandQueue", "newBufferWithLength:options:", "newLibraryWithSource:options:error:",
                               "newFunctionWithName:", "newComputePipelineStateWithFunction:error:", "alloc",
                               "commandBuffer", "computeCommandEncoder", "blitCommandEncoder", "contents"}) {
    int errors = 0;
    for (int call = 1; call <= sent.at(selector); ++call, ++faults) {
      SCOPED_TRACE(std::string(selector) + " " + std::to_string(call));
      OnMetal::metal().sent.clear();
      OnMetal::metal().fails_at = {{selector, call}};
      const std::optional<Error> error = failure_of_use();
      if (!error) continue;
      ++errors;
      EXPECT_THAT(error->reason(), testing::AnyOf(Reason::driver_error, Reason::out_of_memory)) << error->what();
    }
    EXPECT_GT(errors, 0) << selector;
  }
  scenarios::report_faults("objects not made", faults);
}

TEST_F(OnMetal, EachObjectMayFailToBeMadeOnUnifiedMemory) { on_a_mac(fail_each_object); }
TEST_F(OnMetal, EachObjectMayFailToBeMadeOnADiscreteGpu) { on_a_mac(fail_each_object, radeon); }

TEST_F(OnMetal, EachCommandBufferMayFail) {
  on_a_mac(
      [] {
        use_everything(open_own(), 0);
        const int committed = metal().sent.at("commit");
        for (int earlier = 0; earlier < committed; ++earlier) {
          metal().gpu_error = "Caused GPU Hang Error";
          metal().runs_before_gpu_error = earlier;
          EXPECT_TRUE(says(failure_of_use().value(), Reason::device_lost, "GPU Hang")) << earlier;
        }
        scenarios::report_faults("failed command buffers", committed);
      },
      radeon);
}

TEST_F(OnMetal, TheCompilersWordsAreInTheError) {
  machine.set("miscompile.from", "bool faulted");
  machine.set("miscompile.to", "boolean faulted");
  with_gpu([](const Client& client) {
    EXPECT_TRUE(says(error_of([&] { append(client, 1, client.zeros<int>(1)); }), Reason::driver_error,
                     "compiling kernel \"append_digit\"", "boolean"));
  });
}

TEST_F(OnMetal, AnyCommandBufferThatFailsLosesTheDevice) {
  with_gpu([](const Client& client) {
    const Client second = client.new_stream();
    const auto x = client.zeros<int>(1);
    append(client, 1, x);
    const Event failing = client.mark();
    append(second, 2, client.zeros<int>(1));
    metal().gpu_error = "Caused GPU Timeout Error";
    EXPECT_TRUE(says(error_of([&] { second.wait(); }), Reason::device_lost, "metal:0", "GPU Timeout"));

    for (const std::function<void()>& call : std::vector<std::function<void()>>{
             [&] { client.download(x); }, [&] { client.upload(Ints{1}, x); }, [&] { append(client, 1, x); },
             [&] { client.zeros<int>(1000); }, [&] { failing.done(); }, [&] { failing.wait(); }}) {
      EXPECT_TRUE(says(error_of([&] { call(); }), Reason::device_lost, "GPU Timeout"));
    }
  });
}

TEST_F(OnMetal, ALostDeviceCanBeOpenedAgain) {
  machine.add(simulated::apple());
  in_a_child([] {
    const Client lost = open("metal:0");
    append(lost, 1, lost.zeros<int>(1));
    metal().gpu_error = "Caused GPU Address Fault Error";
    EXPECT_EQ(error_of([&] { lost.wait(); }).reason(), Reason::device_lost);
    use_everything(client(lost.device()), 0);
  });
}

TEST_F(OnMetal, MemoryPastTheBudgetIsRefusedAndQueuedWorkGivesItsOwnBack) {
  with_gpu(
      [](const Client& client) {
        constexpr std::size_t most_of_it = 160 << 20;
        {
          const auto first = client.uninitialized<int>(most_of_it);
          EXPECT_EQ(error_of([&] { client.uninitialized<int>(most_of_it); }).reason(), Reason::out_of_memory);
          append(client, 1, first.slice(0, 1));
        }
        client.trim();
        EXPECT_NO_THROW(client.uninitialized<int>(most_of_it));
      },
      {{"total", "1"}});
}

TEST_F(OnMetal, EightThreadsPassBuffersAroundAndLeaveNoObject) {
  with_gpu([](const Client& client) { scenarios::soak(client, 0, 8); }, radeon);
}

TEST_F(OnMetal, AProcessMayExitWithWorkQueued) {
  machine.add(simulated::apple({{"closed", "1"}}));
  const auto queue_and_exit = [] {
    static const Client client = open_own();
    static const Buffer<int> x = scenarios::queue_work(client, 1);
    std::exit(0);
  };
  EXPECT_EXIT(queue_and_exit(), testing::ExitedWithCode(0), "");
}

TEST_F(OnMetal, AForkedChildSendsNothing) {
  on_a_mac([] {
    std::optional<Client> client = open_own();
    std::optional<Buffer<int>> x = client->zeros<int>(1);
    append(*client, 1, *x);
    in_a_child([&] {
      metal().sent.clear();
      EXPECT_EQ(error_of([&] { client->download(*x); }).reason(), Reason::forked_after_init);
      EXPECT_EQ(error_of([] { open("metal:0"); }).reason(), Reason::forked_after_init);
      x.reset();
      client.reset();
      EXPECT_THAT(metal().sent, testing::IsEmpty());
    });
    EXPECT_THAT(client->download(*x), ElementsAre(1));
  });
}

}  // namespace
}  // namespace anydev
