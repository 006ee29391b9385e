// Opening cards, beside the host program's own use of CUDA and across forks.

#include "cuda/fixture.hpp"
#include "runtime/cuda/backend.hpp"

namespace anydev {
namespace {

using testing::HasSubstr;

using CudaOpening = OnCuda;
using CudaFork = OnCuda;

void expect_to_work(const Client& client) {
  const auto x = client.upload(Ints{4});
  OnCuda::append(client, 2, x);
  EXPECT_EQ(client.download(x), Ints{42});
}

TEST_F(CudaOpening, EightCardsHaveNoContextAfterListingAndOneAfterOpeningOne) {
  for (int card = 0; card < 8; ++card) add_card();
  in_own_process([&] {
    EXPECT_EQ(discover().devices.size(), 9);
    EXPECT_EQ(machine.calls("context"), 0);
    const Client gpu = open("cuda:5");
    expect_to_work(gpu.new_stream());
    EXPECT_TRUE(client(gpu.device()) == gpu);
    EXPECT_EQ(machine.calls("context"), 1);
  });
}

TEST_F(CudaOpening, AutoMovesOnWhenTheFirstCardRefuses) {
  add_card({{"open", "46"}});
  add_card();
  in_own_process([] {
    ASSERT_EQ(select("auto").device.to_string(), "cuda:0");
    EXPECT_EQ(open("auto").device().to_string(), "cuda:1");
    EXPECT_TRUE(says(error_of([] { open("cuda:0"); }), Reason::busy, "46"));
  });
}

// `open` lists in its own process, so only the runtime itself can be given another process's description.
TEST_F(CudaOpening, RefusesACardThatIsNotTheOneListed) {
  add_card();
  add_card();
  in_own_process([&] {
    const Placement listed = select("cuda:0");
    machine.set_variable("CUDA_VISIBLE_DEVICES", "1,0");
    const Error error = error_of([&] { runtime::cuda::open(listed.device, listed.info); });
    EXPECT_TRUE(says(error, Reason::no_such_device, "a1a1a1a1", "a0a0a0a0"));
    EXPECT_EQ(machine.calls("context"), 0);
  });
}

TEST_F(CudaOpening, KnowsAMigSliceByItsOwnUuid) {
  with_gpu(expect_to_work, {{"slice", "b0b0b0b0111122223333444444444444"}});
}

TEST_F(CudaOpening, LeavesTheCallersContextCurrent) {
  add_card();
  add_card();
  in_own_process([] {
    const auto current = [] {
      void* context = nullptr;
      driver_function<int(void**)>("cuCtxGetCurrent")(&context);
      return context;
    };
    const Client first = open("cuda:0");
    expect_to_work(first);
    EXPECT_EQ(current(), nullptr);

    ASSERT_EQ(driver_function<int(void*)>("cuCtxPushCurrent_v2")(first.native().context), 0);
    const Client second = open("cuda:1");
    expect_to_work(second.new_stream());
    driver().failure = {"cuEventRecord", 1, 999};
    EXPECT_THROW(second.mark(), Error);
    EXPECT_EQ(current(), first.native().context);
  });
}

TEST_F(CudaOpening, EachCardGetsPtxThatItsFirstDriverAccepts) {
  const std::vector<std::pair<const char*, const char*>> cards{
      {"50", "6.3\n.target sm_50"},  {"52", "6.3\n.target sm_50"}, {"61", "6.3\n.target sm_60"},
      {"70", "6.3\n.target sm_70"},  {"75", "6.5\n.target sm_75"}, {"80", "7.0\n.target sm_80"},
      {"86", "7.0\n.target sm_80"},  {"89", "7.0\n.target sm_80"}, {"90", "7.8\n.target sm_90"},
      {"100", "7.8\n.target sm_90"}, {"120", "7.8\n.target sm_90"}};
  for (const auto& [capability, header] : cards) add_card({{"capability", capability}});
  in_own_process([&] {
    for (std::size_t index = 0; index < cards.size(); ++index) {
      expect_to_work(open("cuda:" + std::to_string(index)));
      EXPECT_THAT(driver().launches.at(index).code, HasSubstr(std::string(".version ") + cards[index].second));
    }
  });
}

TEST_F(CudaOpening, TheNewestInstructionsNeedBothTheCardAndTheDriver) {
  struct Case {
    const char* capability;
    const char* driver;
    bool groups;
    bool starts_early;
  };
  const std::array cases{Case{"89", "13000", false, false}, Case{"90", "11080", false, false},
                         Case{"90", "12020", true, false}, Case{"90", "12030", true, true},
                         Case{"120", "13000", false, true}};
  for (const Case& each : cases) add_card({{"capability", each.capability}});
  in_own_process([] { EXPECT_FALSE(open("cuda:3").properties().matrix_groups); });
  machine.set_variable("ANYDEV_CUDA_UNTRIED", "1");
  for (std::size_t index = 0; index < cases.size(); ++index) {
    machine.set("cuda.version", cases.at(index).driver);
    in_own_process([&] {
      const Client gpu = open("cuda:" + std::to_string(index));
      expect_to_work(gpu);
      EXPECT_EQ(gpu.properties().matrix_groups, cases.at(index).groups) << index;
      EXPECT_EQ(calls_of("cuLaunchKernelEx") > 0, cases.at(index).starts_early) << index;
    });
  }
}

TEST_F(CudaOpening, ALaunchThatWouldFillTheCardDoesNotStartEarly) {
  add_card({{"capability", "90"}, {"multiprocessors", "4"}});
  machine.set("cuda.version", "13000");
  machine.set_variable("ANYDEV_CUDA_UNTRIED", "1");
  in_own_process([] {
    const Client gpu = open("cuda:0");
    append(gpu, 1, gpu.upload(Ints(2048)));
    EXPECT_EQ(calls_of("cuLaunchKernelEx"), 1);
    append(gpu, 1, gpu.upload(Ints(4096)));
    EXPECT_EQ(calls_of("cuLaunchKernelEx"), 1);
    EXPECT_EQ(calls_of("cuLaunchKernel"), 1);
  });
}

TEST_F(CudaOpening, TooOldACardOrDriverIsAClearError) {
  add_card({{"capability", "37"}});
  add_card({{"capability", "90"}});
  machine.set("cuda.ptx", "7.4");
  in_own_process([] {
    EXPECT_TRUE(says(error_of([] { open("cuda:0"); }), Reason::unsupported_arch, "sm_37"));
    EXPECT_TRUE(driver().live.empty());
    EXPECT_TRUE(says(error_of([] { expect_to_work(open("cuda:1")); }), Reason::driver_too_old, "222"));
  });
}

TEST_F(CudaFork, AChildOpensWhatItsParentListed) {
  add_card();
  ASSERT_EQ(select("auto").device.to_string(), "cuda:0");
  in_own_process([] { expect_to_work(open("cuda:0")); });
  EXPECT_EQ(machine.calls("start cuda", getpid()), 0);
}

TEST_F(CudaFork, AnInheritedClientThrowsAndNeverCallsTheDriverWhileTheCpusWorks) {
  with_gpu([](const Client& gpu) {
    const Client cpu = open("cpu");
    expect_to_work(cpu);
    std::optional<Client> stream = gpu.new_stream();
    auto x = stream->upload(Ints{1});
    auto adopted = stream->adopt<int>(x.native(), 1);
    std::optional<Event> event = stream->mark();
    std::optional<Graph> graph(*stream);
    graph->add(append_digit, {.threads = 1}, 0, 2, x);
    graph->replay();

    in_a_child([&] {
      driver().calls.clear();
      const std::vector<std::function<void()>> uses{
          [&] { gpu.zeros<int>(1); },    [&] { gpu.upload(Ints{1}, x); },
          [&] { gpu.download(x); },      [&] { gpu.fill(x, 1); },
          [&] { append(gpu, 1, x); },    [&] { gpu.wait(); },
          [&] { gpu.new_stream(); },     [&] { gpu.mark(); },
          [&] { gpu.trim(); },           [&] { event->done(); },
          [&] { cpu.wait_for(*event); }, [&] { cpu.copy(x, cpu.zeros<int>(1)); },
          [&] { graph->replay(); },      [&] { client(gpu.device()); }};
      for (const auto& use : uses)
        EXPECT_TRUE(says(error_of(std::cref(use)), Reason::forked_after_init)) << &use - uses.data();
      graph.reset();
      event.reset();
      x = adopted = {};
      stream.reset();
      EXPECT_THAT(driver().calls, testing::IsEmpty());
      EXPECT_TRUE(says(error_of([] { open("cuda:0"); }), Reason::forked_after_init));
      expect_to_work(cpu);
    });
    EXPECT_EQ(stream->download(x), Ints{12});
  });
}

}  // namespace
}  // namespace anydev
