// Every thread of many blocks contends for the same element.

#include <algorithm>

#include "conformance/each_thread.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

constexpr uint32_t block = 100;
constexpr uint32_t threads = 200 * block;

template <class T>
void update_all(const auto& cells, const k::Value<T>& number, const k::Value<T>& bit) {
  k::atomic_add(cells[0], number);
  k::atomic_min(cells[1], number);
  k::atomic_max(cells[2], number);
  k::atomic_xor(cells[3], number);
  k::atomic_or(cells[4], bit);
  k::atomic_and(cells[5], ~bit);
}

template <class T>
void check_integer_atomics(const Client& client) {
  static constexpr std::uint64_t scrambler = 0x9E3779B97F4A7C15;
  static constexpr uint32_t bits = 8 * sizeof(T) - 3;
  const Kernel update{"update", [](k::Config<bool> in_shared, k::InOut<T> cells) {
                        auto i = k::global_id().x;
                        auto number = k::cast<T>(i * scrambler);
                        auto bit = k::Value<T>(1) << i % bits;
                        if (!*in_shared) return update_all(cells, number, bit);
                        k::Shared<T> shared(6);
                        for (auto _ : k::when(i < 6)) shared[i] = cells[i];
                        k::barrier();
                        update_all(shared, number, bit);
                        k::barrier();
                        for (auto _ : k::when(i < 6)) cells[i] = shared[i];
                      }};
  for (const uint32_t count : {block, threads}) {
    std::vector<T> expected{5, 5, 5, 5, 0, static_cast<T>(-1)};
    const auto cells = client.upload(expected);
    client.launch(update, {.threads = count, .block = block}, count == block, cells);
    for (uint32_t i = 0; i < count; ++i) {
      const auto number = static_cast<T>(i * scrambler);
      const T bit = T{1} << i % bits;
      expected = {static_cast<T>(expected[0] + i * scrambler),
                  std::min(expected[1], number),
                  std::max(expected[2], number),
                  expected[3] ^ number,
                  expected[4] | bit,
                  expected[5] & ~bit};
    }
    EXPECT_EQ(client.download(cells), expected) << ::testing::internal::GetTypeName<T>() << ", " << count;
  }
}

TEST_P(Conformance, AtomicsOn32BitIntegersLoseNoUpdate) {
  check_integer_atomics<std::int32_t>(client());
  check_integer_atomics<uint32_t>(client());
}

TEST_P(Conformance, AtomicsOn64BitIntegersLoseNoUpdate) {
  where_offered([&] { check_integer_atomics<std::int64_t>(client()); });
  where_offered([&] { check_integer_atomics<std::uint64_t>(client()); });
}

/// Each value that the element ever holds must be given to exactly one thread, or be left in it.
template <class T, class Update>
void check_each_value_is_seen_once(const Client& client, Update) {
  const Kernel take{"take", [](k::InOut<T> cell, k::Out<T> seen) { seen[k::global_id().x] = Update()(cell); }};
  const auto all = client.zeros<T>(threads + 1);
  const auto cell = client.zeros<T>(1);
  client.launch(take, {.threads = threads, .block = block}, cell, all);
  std::vector<T> seen = client.download(all);
  seen.back() = client.download(cell)[0];
  std::ranges::sort(seen);
  EXPECT_EQ(seen, tabulate(threads + 1, [](uint32_t i) { return static_cast<T>(i); }))
      << ::testing::internal::GetTypeName<T>();
}

template <class T>
void check_add_and_exchange(const Client& client) {
  check_each_value_is_seen_once<T>(client, [](const k::InOut<T>& cell) { return k::atomic_add(cell[0], 1); });
  check_each_value_is_seen_once<T>(
      client, [](const k::InOut<T>& cell) { return k::atomic_exchange(cell[0], k::cast<T>(k::global_id().x + 1)); });
}

TEST_P(Conformance, AddAndExchangeGiveTheValueThatTheyReplaced) {
  check_add_and_exchange<uint32_t>(client());
  where_offered([&] { check_add_and_exchange<std::int64_t>(client()); });
  check_add_and_exchange<float>(client());
  where_offered([&] { check_add_and_exchange<double>(client()); });
}

template <class T>
void check_compare_exchange(const Client& client) {
  check_each_value_is_seen_once<T>(client, [](const k::InOut<T>& cell) {
    k::Var<T> expected;
    for (auto _ : k::loop()) {
      auto found = k::atomic_compare_exchange(cell[0], expected, expected + 1);
      k::break_if(found == expected);
      expected = found;
    }
    return expected;
  });
}

TEST_P(Conformance, ACompareExchangeLoopCountsEveryThread) {
  check_compare_exchange<std::int32_t>(client());
  where_offered([&] { check_compare_exchange<std::uint64_t>(client()); });
}

TEST_P(Conformance, SharedMemoryHasFloatAddAndTheExchanges) {
  const auto results = in_each_thread(client(), 1, block, [](k::U32 i) {
    k::Shared<float> sum(1);
    k::Shared<uint32_t> cells(2);
    for (auto _ : k::when(i == 0)) {
      sum[0] = 0;
      cells[0] = 0;
      cells[1] = 0;
    }
    k::barrier();
    k::atomic_add(sum[0], 0.5);
    auto first_to_swap = k::atomic_exchange(cells[0], 1) == 0;
    auto winner = k::atomic_compare_exchange(cells[1], 0, i + 1) == 0;
    k::barrier();
    return k::Vec3<float>(sum[0], k::cast<float>(first_to_swap), k::cast<float>(winner == (cells[1] == i + 1)));
  });
  EXPECT_EQ(std::ranges::count(results, Vec<float, 3>{50, 1, 1}), 1);
  EXPECT_EQ(std::ranges::count(results, Vec<float, 3>{50, 0, 1}), block - 1);
}

}  // namespace
}  // namespace anydev::testing
