// What is particular to wgpu, on each of its adapters: names, and what it refuses.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <utility>

#include "conformance/each_thread.hpp"
#include "errors.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

class Wgpu : public Conformance {};

std::vector<std::string> wgpu_subjects() {
  std::vector<std::string> names;
  for (const Device device : Device::enumerate_all()) {
    if (device.is_wgpu()) names.push_back(device.to_string());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Wgpu, ::testing::ValuesIn(wgpu_subjects()), name_of_subject);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Wgpu);

TEST_P(Wgpu, NamesForOneAdapterShareAClient) {
  const Device device = client().device();
  const std::string api = GetParam().substr(0, GetParam().find(':'));
  EXPECT_EQ(anydev::client(device), client());
  if (describe(device).is_gpu()) return;
  EXPECT_EQ(anydev::client(Device::parse(api + ":software")), client());
  EXPECT_EQ(open(api + ":software"), client());
}

TEST_P(Wgpu, WhatItLacksIsRefusedBeforeAnythingRuns) {
  const auto cells = client().zeros<std::uint64_t>(1);
  const auto is_refused = [&](const auto& kernel, const char* property) {
    return says(error_of([&] { client().launch(kernel, {.threads = 1, .block = 1}, cells); }), Reason::missing_feature,
                kernel.name(), property);
  };
  using Cells = k::InOut<std::uint64_t>;
  EXPECT_TRUE(is_refused(Kernel("count", [](Cells x) { k::atomic_add(x[0], 1); }), "atomics64"));
  EXPECT_TRUE(is_refused(Kernel("order", [](Cells) { k::fence(); }), "fences"));
  if (!client().properties().f64) {
    const Kernel halve{"halve", [](Cells x) { x[0] = k::cast<std::uint64_t>(k::cast<double>(x[0]) / 2 + 1); }};
    EXPECT_TRUE(is_refused(halve, "f64"));
  }
  if (!client().properties().ieee_floats) {
    const Kernel third{"third",
                       [](Cells x) { x[0] = k::cast<std::uint64_t>(k::cast<float>(x[0]) / 3 + 1); },
                       {.floats = FloatMode::strict}};
    EXPECT_TRUE(is_refused(third, "ieee_floats"));
  }
  EXPECT_EQ(client().download(cells)[0], 0);
}

TEST_P(Wgpu, WarpOperationsCountAgainstSharedMemory) {
  const Kernel crowded{"crowded", [](k::Config<uint32_t> words, k::Out<uint32_t> sums) {
                         k::Shared<uint32_t> all(*words);
                         all[k::thread_rank()] = 1;
                         sums[k::thread_rank()] = k::warp_sum(all[k::thread_rank()]);
                       }};
  const uint32_t words = client().properties().max_shared_bytes / 4;
  const auto sums = client().zeros<uint32_t>(128);
  EXPECT_TRUE(says(error_of([&] { client().launch(crowded, {.blocks = 1, .block = 128}, words, sums); }),
                   Reason::missing_feature, "shared memory", "warp operations"));
}

TEST_P(Wgpu, HalvesAreStoredWithoutAtomicsWhereTheAdapterHasThem) {
  // Neighbours are stored by different blocks, and the two-byte slices start inside a word.
  const Kernel scale{"scale", [](k::In<Half> from, k::Out<Half> copied, k::Out<Half> scaled) {
                       const k::U32 i = k::thread_rank() * 256 + k::block_id().x;
                       k::Shared<Half> staged(256);
                       staged[k::thread_rank()] = from[i];
                       k::barrier();
                       copied[i] = staged[k::thread_rank()];
                       scaled[i] = k::cast<Half>(k::cast<float>(from[i]) * 0.75F);
                     }};
  constexpr uint32_t count = 1 << 16;
  const auto all = tabulate(count, [](uint32_t bits) { return std::bit_cast<Half>(static_cast<std::uint16_t>(bits)); });
  const auto results = client().zeros<Half>(2 * count + 2);
  const Launch launch{.blocks = 256, .block = 256};
  client().launch(scale, launch, client().upload(all), results.slice(1, count), results.slice(count + 1, count));
  const std::vector<Half> got = client().download(results);
  EXPECT_EQ(got.front().bits | got.back().bits, 0);
  for (uint32_t i = 0; i < count; ++i) {
    ASSERT_EQ(got[1 + i].bits, i);
    const Half scaled = got[1 + count + i];
    ASSERT_TRUE(std::isnan(all[i]) ? std::isnan(scaled) : scaled.bits == Half(all[i] * 0.75F).bits) << i;
  }

  const DeviceInfo info = describe(client().device());
  const Route& route = *std::ranges::find(info.routes, client().device(), &Route::device);
  const std::string code = client().inspect(scale, launch, results, results, results).code;
  EXPECT_EQ(!code.contains("atomicOr"), route.dtypes.f16 == Support::native);
}

TEST_P(Wgpu, AnAllocationThatTheDriverRefusesIsOutOfMemory) {
  if (describe(client().device()).is_gpu() || !GetParam().starts_with("vulkan"))
    GTEST_SKIP() << "only a software Vulkan driver can safely be made to run out";
  const std::size_t bytes = 100 << 20;
  client().wait();
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit lowered{pages * getpagesize() + 7 * bytes / 2, limit.rlim_max};
  setrlimit(RLIMIT_AS, &lowered);
  std::vector<Buffer<std::byte>> held;
  const Error error = error_of([&] {
    while (held.size() < 100) held.push_back(client().uninitialized<std::byte>(bytes));
  });
  setrlimit(RLIMIT_AS, &limit);
  EXPECT_TRUE(says(error, Reason::out_of_memory, "cannot be allocated"));
  held.clear();
  client().trim();
  EXPECT_EQ(client().download(client().zeros<int>(1))[0], 0);
}

template <std::size_t>
using Input = k::In<uint32_t>;

TEST_P(Wgpu, SlicesOfOneBufferTakeOneBinding) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    const Kernel sum{"sum", [](k::Out<uint32_t> total, Input<Index>... terms) { total[0] = (terms[0] + ...); }};
    const auto total = client().zeros<uint32_t>(1);
    const auto whole = client().upload(tabulate(40, std::identity()));
    client().launch(sum, {.blocks = 1, .block = 1}, total, whole.slice(Index, 1)...);
    EXPECT_EQ(client().download(total)[0], 780);
    // Some adapters can bind them all.
    try {
      client().launch(sum, {.blocks = 1, .block = 1}, total, client().upload(std::array{uint32_t{2 * Index}})...);
      EXPECT_EQ(client().download(total)[0], 1560);
    } catch (const Error& error) {
      EXPECT_TRUE(says(error, Reason::missing_feature, "41 different buffers", "slices"));
    }
  }(std::make_index_sequence<40>());
}

TEST_P(Wgpu, OnlyItsOwnMemoryIsAdopted) {
  const auto is_refused = [&](NativeMemory memory, std::size_t count) {
    return says(error_of([&] { client().adopt<uint32_t>(memory, count); }), Reason::invalid_argument, "adopt");
  };
  const auto own = client().zeros<uint32_t>(64);
  EXPECT_TRUE(is_refused(interpreter().zeros<uint32_t>(64).native(), 64));
  EXPECT_TRUE(is_refused(own.native(), 65));
  EXPECT_TRUE(is_refused({own.native().handle, UINT64_MAX - 3}, 2));
  EXPECT_TRUE(is_refused({own.native().handle, 2}, 1));
}

TEST_P(Wgpu, AForkedChildIsRefusedAndCanDropWhatItInherited) {
  std::optional buffer = client().zeros<int>(1);
  std::optional event = client().mark();
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = says(error_of([&] { client().download(*buffer); }), Reason::forked_after_init, "fork");
    buffer.reset();
    event.reset();
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace anydev::testing
