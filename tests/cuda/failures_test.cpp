// A driver that runs out of memory, loses the card, or fails at an awkward moment.

#include "cuda/fixture.hpp"

namespace anydev {
namespace {

using CudaFailure = OnCuda;

constexpr int out_of_memory = 2;
constexpr int unknown_error = 999;

void lose(const Client& gpu) {
  const auto working = std::exchange(OnCuda::driver().kernel, [](const Ran&) { return 700; });
  OnCuda::append(gpu, 1, gpu.zeros<int>(1));
  EXPECT_TRUE(says(error_of([&] { gpu.wait(); }), Reason::device_lost, "700"));
  OnCuda::driver().kernel = working;
}

TEST_F(CudaFailure, OutOfMemoryFreesTheCacheAndRetries) {
  constexpr std::size_t mib = 1 << 20;
  with_gpu(
      [](const Client& gpu) {
        gpu.uninitialized<std::byte>(10 * mib);
        ASSERT_EQ(gpu.memory_stats().cached, 10 * mib);
        const auto kept = gpu.uninitialized<std::byte>(12 * mib);
        EXPECT_EQ(gpu.memory_stats().cached, 0);
        EXPECT_EQ(calls_of("cuMemAlloc_v2"), 3);
        EXPECT_TRUE(says(error_of([&] { gpu.uninitialized<std::byte>(5 * mib); }), Reason::out_of_memory));
        EXPECT_EQ(gpu.uninitialized<std::byte>(4 * mib).size(), 4 * mib);
      },
      {{"free", "0.015625"}});
}

TEST_F(CudaFailure, WhateverRunsOutOfMemoryGetsTheCacheAndRunsOnce) {
  with_gpu([](const Client& gpu) {
    int program = 0;
    for (const char* symbol : {"cuStreamCreate", "cuMemHostAlloc", "cuModuleLoadData", "cuLaunchKernel",
                               "cuGraphInstantiateWithFlags", "cuGraphLaunch"}) {
      SCOPED_TRACE(symbol);
      const auto use = [&] {
        driver().failure = {symbol, 1, out_of_memory};
        const Client stream = gpu.new_stream();
        const auto x = stream.upload(Ints{1});
        append(stream, 2, x, ++program);
        Graph graph(stream);
        graph.add(append_digit, {.threads = 1}, program, 3, x);
        graph.replay();
        return stream.download(x);
      };
      gpu.trim();
      EXPECT_TRUE(says(error_of(use), Reason::out_of_memory)) << "with no cache to give";
      gpu.uninitialized<int>(1 << 20);
      EXPECT_EQ(use(), Ints{123});
      EXPECT_LT(gpu.memory_stats().cached, 1 << 20);
    }
  });
}

TEST_F(CudaFailure, AnOwnerIsLetGoOnlyIfItsMemoryIsKnownToBeIdle) {
  with_gpu([](const Client& gpu) {
    const auto x = gpu.zeros<int>(1);
    const auto is_let_go_after = [&](const std::function<void()>& trouble) {
      const auto owner = std::make_shared<int>();
      std::optional adopted = gpu.adopt<int>(x.native(), 1, owner);
      append(gpu, 1, *adopted);
      trouble();
      adopted.reset();
      return owner.use_count() == 1;
    };
    EXPECT_TRUE(is_let_go_after([] { driver().failure = {"cuEventCreate", 1, unknown_error}; }));
    EXPECT_EQ(driver().launches.size(), 1);
    EXPECT_FALSE(is_let_go_after([] { driver().failure = {"cuStreamSynchronize", 1, unknown_error}; }));
    EXPECT_TRUE(is_let_go_after([&] { lose(gpu); }));
  });
}

TEST_F(CudaFailure, AStickyErrorIsDeviceLostFromThenOn) {
  with_gpu([](const Client& gpu) {
    const Client second = gpu.new_stream();
    const auto x = second.upload(Ints{1});
    const Event event = second.mark();
    lose(gpu);
    const std::vector<std::function<void()>> uses{
        [&] { gpu.wait(); },        [&] { second.download(x); }, [&] { second.upload(Ints{1}, x); },
        [&] { append(gpu, 1, x); }, [&] { gpu.zeros<int>(1); },  [&] { gpu.uninitialized<int>(1000); },
        [&] { gpu.new_stream(); },  [&] { event.done(); },       [&] { client(gpu.device()); }};
    for (const auto& use : uses) EXPECT_TRUE(says(error_of(std::cref(use)), Reason::device_lost)) << &use - uses.data();
    EXPECT_EQ(calls_of("cuDevicePrimaryCtxRetain"), 2) << "client() tries to reopen";
  });
}

TEST_F(CudaFailure, AdoptingOnALostCardIsDeviceLost) {
  with_gpu([](const Client& gpu) {
    const auto x = gpu.zeros<int>(1);
    lose(gpu);
    EXPECT_TRUE(says(error_of([&] { gpu.adopt<int>(x.native(), 1); }), Reason::device_lost));
  });
}

TEST_F(CudaFailure, ALostCardIsReopenedOnceNothingHoldsItIfTheDriverAllows) {
  add_card();
  add_card({{"stays_lost", "1"}});
  in_own_process([] {
    const auto lost = [](const char* name) {
      const Client gpu = open(name);
      lose(gpu);
      return gpu.device();
    };
    const Client again = client(lost("cuda:0"));
    EXPECT_EQ(again.download(again.upload(Ints{1})), Ints{1});
    EXPECT_TRUE(says(error_of([&] { client(lost("cuda:1")); }), Reason::device_lost));
  });
}

TEST_F(CudaFailure, MemoryThatCouldNotBeOrderedIsOrderedNextTime) {
  with_gpu([](const Client& gpu) {
    const Client second = gpu.new_stream();
    append(gpu, 1, gpu.zeros<int>(1));
    driver().failure = {"cuEventCreate", 1, unknown_error};
    EXPECT_THROW(second.uninitialized<int>(1), Error);
    const auto reused = second.upload(Ints{5});
    second.wait();
    gpu.wait();
    EXPECT_EQ(second.download(reused), Ints{5});
  });
}

TEST_F(CudaFailure, AFailedDownloadDoesNotSpoilLaterUploads) {
  with_gpu([](const Client& gpu) {
    const auto x = gpu.zeros<int>(1);
    driver().failure = {"cuEventRecord", 1, unknown_error};
    EXPECT_THROW(gpu.download(x), Error);
    std::vector<Buffer<int>> later(4);
    for (Buffer<int>& buffer : later) buffer = gpu.upload(Ints{5});
    for (const Buffer<int>& buffer : later) EXPECT_EQ(gpu.download(buffer), Ints{5});
  });
}

}  // namespace
}  // namespace anydev
