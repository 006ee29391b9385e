// Buffers, streams, graphs and the pool, which are written once but lean on each runtime's queue.

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "conformance/subjects.hpp"

namespace anydev::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Property;
using ::testing::Throws;

auto fails_with(Reason reason) { return Throws<Error>(Property(&Error::reason, reason)); }

std::vector<int> counting(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

const Kernel affine{"affine", [](k::I32 scale, k::I32 shift, k::InOut<int> x) {
                      k::exit_if(k::global_id().x >= x.size());
                      x[k::global_id().x] = x[k::global_id().x] * scale + shift;
                    }};

/// Long enough on a GPU that work which is not ordered after it would overtake it.
const Kernel slow_increment{"slow_increment", [](k::U32 turns, k::InOut<int> x) {
                              k::Var<std::uint32_t> noise = 1;
                              for (auto turn : k::range(turns)) noise = (noise * noise + turn * 2) | 1;
                              x[k::global_id().x] += k::cast<int>(noise & 1);
                            }};

std::uint32_t slow_turns(const Client& client) { return client.device().is_cuda() ? 2'000'000 : 100; }

TEST_P(Conformance, LargeAndOddTransfersRoundTrip) {
  for (const std::size_t count : {1, 3, 4097, (11 << 20) + 5}) {
    std::vector<std::uint8_t> bytes(count);
    for (std::size_t i = 0; i < count; i += 1 + i / 1000) bytes[i] = static_cast<std::uint8_t>(i * 7 + 1);
    bytes.back() = 99;
    EXPECT_TRUE(client().download(client().upload(bytes)) == bytes) << count;
  }
}

TEST_P(Conformance, ASliceIsAViewWithItsOwnBounds) {
  const auto whole = client().upload(counting(8));
  client().launch(affine, {.threads = 8}, 10, 0, whole.slice(1, 6).slice(2, 3));
  EXPECT_THAT(client().download(whole), ElementsAre(0, 1, 2, 30, 40, 50, 6, 7));

  const Kernel past_the_end{"past_the_end", [](k::Out<int> x) { x[x.size()] = -1; }};
  client().launch(past_the_end, {.threads = 1, .block = 1}, whole.slice(0, 2));
  EXPECT_THAT([&] { client().wait(); }, fails_with(Reason::kernel_fault));
  EXPECT_THAT(client().download(whole.slice(2, 1)), ElementsAre(2));
  EXPECT_TRUE(whole.slice(8, 0).empty());
  EXPECT_THAT([&] { whole.slice(7, 2); }, fails_with(Reason::invalid_argument));
  EXPECT_THAT([&] { whole.slice(1, SIZE_MAX); }, fails_with(Reason::invalid_argument));
}

TEST_P(Conformance, ByteSlicesLeaveTheirNeighboursAlone) {
  const auto bytes = client().upload(std::vector<std::uint8_t>(11, 9));
  client().fill(bytes.slice(1, 2), 0);
  client().upload(std::vector<std::uint8_t>{1, 2, 3}, bytes.slice(3, 3));
  client().copy(bytes.slice(3, 3), bytes.slice(7, 3));
  EXPECT_THAT(client().download(bytes), ElementsAre(9, 0, 0, 1, 2, 3, 9, 1, 2, 3, 9));
  EXPECT_THAT(client().download(bytes.slice(5, 2)), ElementsAre(3, 9));
}

TEST_P(Conformance, FillRepeatsAnElementOfAnySize) {
  using Pixel = Vec<std::uint8_t, 3>;
  const auto pixels = client().zeros<Pixel>(100'003);
  client().fill(pixels.slice(1, 100'001), {1, 2, 3});
  std::vector<Pixel> expected(100'003, {1, 2, 3});
  expected.front() = expected.back() = {};
  EXPECT_TRUE(client().download(pixels) == expected);
}

TEST_P(Conformance, OverlappingCopiesMoveTheOldContents) {
  const auto values = client().upload(counting(6));
  client().copy(values.slice(0, 4), values.slice(2, 4));
  EXPECT_THAT(client().download(values), ElementsAre(0, 1, 0, 1, 2, 3));
  EXPECT_THAT([&] { client().copy(values.slice(0, 4), values); }, fails_with(Reason::invalid_argument));
}

TEST_P(Conformance, CopiesCrossBetweenDevices) {
  const Client other = interpreter();
  const auto here = client().upload(counting(64));
  client().launch(slow_increment, {.threads = 64, .block = 64}, slow_turns(client()), here);
  const auto there = other.zeros<int>(2);
  other.copy(here.slice(5, 2), there);
  client().copy(there, here.slice(0, 2));
  EXPECT_THAT(client().download(here.slice(0, 3)), ElementsAre(6, 7, 3));
}

TEST_P(Conformance, AnEventOrdersTwoStreams) {
  const Client second = client().new_stream();
  const auto values = client().zeros<int>(64);
  second.launch(affine, {.threads = 0}, 1, 0, values);  // Compiles it, which would hide a race.
  client().launch(slow_increment, {.threads = 64, .block = 64}, slow_turns(client()), values);
  const Event incremented = client().mark();
  second.wait_for(incremented);
  second.launch(affine, {.threads = 64}, 10, 0, values);
  EXPECT_THAT(second.download(values), Each(10));
  EXPECT_TRUE(incremented.done());
}

TEST_P(Conformance, AFaultBelongsToItsStream) {
  const Client second = client().new_stream();
  second.launch(slow_increment, {.threads = 64, .block = 64}, 0, second.zeros<int>(1));
  second.mark().wait();
  EXPECT_NO_THROW(client().wait());
  EXPECT_THAT([&] { second.wait(); }, Throws<Error>(Property(&Error::detail, HasSubstr("slow_increment"))));
}

TEST_P(Conformance, MemoryDroppedWithWorkQueuedIsReusedInOrder) {
  client().trim();
  const Client second = client().new_stream();
  const void* first_address = nullptr;
  {
    const auto dropped = client().zeros<int>(64);
    first_address = dropped.native().handle;
    client().launch(slow_increment, {.threads = 64, .block = 64}, slow_turns(client()), dropped);
  }
  const auto reused = second.zeros<int>(64);
  ASSERT_EQ(reused.native().handle, first_address);
  client().wait();
  EXPECT_THAT(second.download(reused), Each(0));
}

TEST_P(Conformance, ThePoolReusesCountsAndKeepsToItsCap) {
  client().trim();
  const MemoryStats before = client().memory_stats();
  client().uninitialized<float>(1000);
  EXPECT_EQ(client().memory_stats().cached, 4096);
  const auto kept = client().uninitialized<int>(1020);
  EXPECT_EQ(client().memory_stats().hits, before.hits + 1);
  EXPECT_EQ(client().memory_stats().in_use, before.in_use + 4096);

  client().set_memory_cap(before.in_use + 10'000);
  client().uninitialized<char>(5000);
  EXPECT_NO_THROW(client().uninitialized<char>(10'000 - 4096)) << "the cache gives way, and rounding does not count";
  EXPECT_THAT([&] { client().uninitialized<char>(10'001 - 4096); }, fails_with(Reason::out_of_memory));
  client().set_memory_cap({});
  EXPECT_THAT([&] { client().uninitialized<char>(client().properties().max_buffer_bytes + 1); },
              fails_with(Reason::out_of_memory));
  client().trim();
  EXPECT_EQ(client().memory_stats().cached, 0);
}

TEST_P(Conformance, ABlockIsLargeEnoughAndWastesAtMostASixteenth) {
  const std::uint64_t before = client().memory_stats().in_use;
  for (std::size_t step = 256; step <= 1 << 15; step *= 2) {
    for (std::size_t edge = step; edge <= 33 * step; edge += step) {
      for (const std::size_t bytes : {edge - 1, edge, edge + 1}) {
        const auto buffer = client().uninitialized<char>(bytes);
        const std::uint64_t taken = client().memory_stats().in_use - before;
        ASSERT_GE(taken, bytes);
        ASSERT_LT(taken - bytes, std::max<std::size_t>(256, bytes / 16)) << bytes;
      }
    }
  }
  client().trim();
}

TEST_P(Conformance, AGraphReplaysItsLaunchesAndKeepsItsBuffers) {
  const auto values = client().upload(counting(3));
  const Kernel add{"add", [](k::In<int> x, k::InOut<int> y) { y[k::thread_rank()] += x[k::thread_rank()]; }};
  Graph graph(client());
  graph.add(affine, {.threads = 3}, 2, 1, values);
  graph.add(add, {.blocks = 1, .block = 3}, client().upload(std::vector{100, 100, 100}), values);
  const auto decoy = client().zeros<int>(3);
  EXPECT_THAT(client().download(values), ElementsAre(0, 1, 2));

  graph.replay();
  graph.replay();
  EXPECT_THAT(client().download(values), ElementsAre(303, 307, 311));
  graph.add(add, {.blocks = 1, .block = 3}, decoy.slice(0, 2), values);
  graph.replay();
  EXPECT_THAT([&] { client().wait(); }, fails_with(Reason::kernel_fault));
  EXPECT_THAT(client().download(values), ElementsAre(707, 715, 723));
}

TEST_P(Conformance, AProfileNamesEachLaunch) {
  const auto values = client().zeros<int>(64);
  Graph graph(client());
  graph.add(affine, {.threads = 64}, 1, 1, values);
  const std::vector<KernelTime> times = client().profile([&] {
    client().launch(slow_increment, {.threads = 64, .block = 64}, 1000, values);
    graph.replay();
  });
  EXPECT_THAT(times, ElementsAre(::testing::FieldsAre("slow_increment", ::testing::Gt(0)),
                                 ::testing::FieldsAre("affine", ::testing::Ge(0))));
  EXPECT_THAT(client().download(values), Each(2));
}

TEST_P(Conformance, AdoptedMemoryIsSharedAndItsOwnerLetGoLast) {
  auto owner = std::make_shared<Buffer<int>>(client().upload(counting(8)));
  const Buffer<int> original = *owner;
  const std::weak_ptr<void> watch = owner;
  {
    const auto adopted = client().adopt<int>(original.slice(4, 4).native(), 4, std::move(owner));
    client().launch(affine, {.threads = 4}, -1, 0, adopted);
    EXPECT_FALSE(watch.expired());
  }
  EXPECT_TRUE(watch.expired());
  EXPECT_THAT(client().download(original), ElementsAre(0, 1, 2, 3, -4, -5, -6, -7));
  EXPECT_THAT([&] { client().adopt<int>({}, 4); }, fails_with(Reason::invalid_argument));
}

TEST_P(Conformance, ACopyBetweenAliasesMovesTheOldContents) {
  if (client().device().is_wgpu() || client().device().is_metal()) GTEST_SKIP() << "a buffer has only one handle";
  constexpr std::size_t count = 1 << 20;
  const auto values = client().upload(counting(count + 1));
  const NativeMemory start = values.native();
  const auto shifted = client().adopt<int>({static_cast<std::byte*>(start.handle) + start.offset + sizeof(int)}, count);
  client().copy(values.slice(0, count), shifted);
  EXPECT_TRUE(client().download(shifted) == counting(count));
}

TEST_P(Conformance, ThreadsShareAClientAndItsPool) {
  std::array<std::thread, 4> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.at(thread) = std::thread([&, thread] {
      const Client stream = thread % 2 == 0 ? client() : client().new_stream();
      for (int turn = 0; turn < 25; ++turn) {
        const auto values = stream.zeros<int>(300);
        stream.launch(affine, {.threads = values.size()}, 1, thread * 100 + turn, values);
        ASSERT_THAT(stream.download(values), Each(thread * 100 + turn));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace anydev::testing
