// Shared and local arrays, barriers, fences and aliased arguments.

#include "conformance/each_thread.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

TEST_P(Conformance, ALocalArrayStartsAsZerosInEachTurn) {
  const auto results = in_each_thread(client(), 2, 45, [](k::U32 i) {
    k::Var<uint32_t> total;
    for (auto turn : k::range(i % 4)) {
      k::Local<uint32_t> indexed(200);
      k::Local<uint32_t> fixed(2);
      indexed[i + turn] += i;
      fixed[1] += 1;
      total += indexed[i] + indexed[i + 1] + fixed[0] + fixed[1];
    }
    return total;
  });
  EXPECT_EQ(results, tabulate(90, [](uint32_t i) { return std::min(i % 4, 2U) * i + i % 4; }));
}

TEST_P(Conformance, ValuesAndLocalArraysOutliveABarrierInALoop) {
  static constexpr uint32_t block = 150;
  const auto results = in_each_thread(client(), 3, block, [](k::U32 i) {
    k::Shared<uint32_t> ring(block);
    k::Local<uint32_t> seen(4);
    k::Var<uint32_t> held = i;
    for (auto turn : k::range(k::block_id().x + 2)) {
      ring[k::thread_rank()] = held;
      k::barrier();
      seen[turn] = held;
      held = ring[(k::thread_rank() + 37) % block];
      k::barrier();
    }
    return held * 1000 + seen[i % 2];
  });
  EXPECT_EQ(results, tabulate(3 * block, [](uint32_t i) {
              const auto ahead = [&](uint32_t turns) { return i / block * block + (i + 37 * turns) % block; };
              return ahead(i / block + 2) * 1000 + ahead(i % 2);
            }));
}

TEST_P(Conformance, ThreadsThatHaveExitedCountAsArrived) {
  const auto results = in_each_thread(client(), 2, 100, [](k::U32 i) {
    k::Shared<uint32_t> numbers(100);
    auto t = k::thread_rank();
    numbers[t] = i;
    k::exit_if((t < 40) | (t % 3 == 0));
    k::barrier();
    k::Var<uint32_t> seen = numbers[99 - t];
    for (auto _ : k::when(k::block_id().x == 1)) {
      k::barrier();
      numbers[t] = 1000;
      k::barrier();
      seen += numbers[98];
    }
    return seen;
  });
  EXPECT_EQ(results, tabulate(200, [](uint32_t i) {
              const uint32_t t = i % 100;
              return t < 40 || t % 3 == 0 ? 0 : i < 100 ? 99 - t : 1199 - t;
            }));
}

TEST_P(Conformance, AClampedIndexThatFoldsToConsecutiveConstants) {
  const auto results = in_each_thread(client(), 1, 16, [](k::U32 i) {
    k::Shared<uint32_t> numbers(16);
    numbers[i] = i;
    k::barrier();
    return k::U32(numbers[k::min(k::thread_rank() * k::thread_rank(), k::thread_rank())]);
  });
  EXPECT_EQ(results, tabulate(16, std::identity()));
}

TEST_P(Conformance, ABarrierAlsoOrdersABuffer) {
  const Kernel reverse{"reverse", [](k::InOut<uint32_t> x) {
                         auto own = x[k::thread_rank()];
                         k::barrier();
                         x[k::block_size() - 1 - k::thread_rank()] = own;
                       }};
  const auto x = client().upload(tabulate(200, std::identity()));
  client().launch(reverse, {.blocks = 1, .block = 200}, x);
  EXPECT_EQ(client().download(x), tabulate(200, [](uint32_t i) { return 199 - i; }));
}

TEST_P(Conformance, AllOfTheSharedMemoryCanBeUsed) {
  const Kernel sum{"sum", [](k::Config<uint32_t> words, k::InOut<uint32_t> total) {
                     k::Shared<uint32_t> all(*words);
                     for (auto i : k::range(k::thread_rank(), all.size(), k::block_size())) all[i] = i;
                     k::barrier();
                     k::Var<uint32_t> own;
                     for (auto i : k::range(k::thread_rank(), all.size(), k::block_size())) own += all[*words - 1 - i];
                     k::atomic_add(total[0], own);
                   }};
  const std::uint64_t words = client().properties().max_shared_bytes / 4;
  const auto total = client().zeros<uint32_t>(1);
  client().launch(sum, {.blocks = 1, .block = client().properties().max_block_size}, words, total);
  EXPECT_EQ(client().download(total)[0], static_cast<uint32_t>(words * (words - 1) / 2));
}

TEST_P(Conformance, AFenceShowsTheLastBlockWhatTheOthersStored) {
  const Kernel sum{"sum", [](k::InOut<uint32_t> parts, k::InOut<uint32_t> done, k::Out<uint32_t> total) {
                     parts[k::global_id().x] = k::global_id().x;
                     k::fence();
                     k::exit_if(k::atomic_add(done[0], 1) != parts.size() - 1);
                     k::fence();
                     k::Var<uint32_t> all;
                     for (auto i : k::range(parts.size())) all += parts[i];
                     total[0] = all;
                   }};
  const auto total = client().zeros<uint32_t>(1);
  where_offered([&] {
    client().launch(sum, {.blocks = 300, .block = 64}, client().zeros<uint32_t>(19200), client().zeros<uint32_t>(1),
                    total);
    EXPECT_EQ(client().download(total)[0], 19200U * 19199 / 2);
  });
}

TEST_P(Conformance, ABlockFenceShowsTheLastThreadWhatTheOthersStored) {
  const auto body = [](k::U32 i) {
    k::Shared<uint32_t> parts(100);
    k::Shared<uint32_t> done(1);
    for (auto _ : k::when(i == 0)) done[0] = 0;
    k::barrier();
    parts[i] = i;
    k::block_fence();
    k::exit_if(k::atomic_add(done[0], 1) != 99);
    k::block_fence();
    k::Var<uint32_t> all;
    for (auto j : k::range(100)) all += parts[j];
    return all;
  };
  where_offered([&] {
    const auto results = in_each_thread(client(), 1, 100, body);
    EXPECT_EQ(std::ranges::count(results, 0), 99);
    EXPECT_EQ(std::ranges::max(results), 4950);
  });
}

TEST_P(Conformance, ArgumentsMayBeTheSameBuffer) {
  const Kernel double_up{"double_up", [](k::U32 turns, k::In<uint32_t> from, k::Out<uint32_t> to) {
                           auto i = k::global_id().x;
                           k::exit_if(i >= from.size());
                           for ([[maybe_unused]] auto turn : k::range(turns)) to[i] = from[i] * 2;
                           to[i] = from[i] + 1;
                         }};
  const auto x = client().upload(tabulate(300, std::identity()));
  client().launch(double_up, {.threads = 300}, 3, x, x);
  EXPECT_EQ(client().download(x), tabulate(300, [](uint32_t i) { return 8 * i + 1; }));
}

}  // namespace
}  // namespace anydev::testing
