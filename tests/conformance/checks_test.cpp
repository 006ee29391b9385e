// Accesses out of range.

#include "conformance/each_thread.hpp"
#include "errors.hpp"
#include "marked_line.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

::testing::AssertionResult faults(const Client& client, bool located, const char* kernel, const char* access) {
  const Error error = error_of([&] { client.wait(); });
  return located ? says(error, Reason::kernel_fault, kernel, access, marked_line)
                 : says(error, Reason::kernel_fault, kernel);
}

TEST_P(Conformance, ALoadOutOfRangeGivesZeroAndFaultsOnce) {
  const Kernel shift{"shift", [](k::In<int> from, k::Out<int> to) {
                       auto i = k::cast<int>(k::global_id().x);
                       to[i] = from[marked(i - 1)] + 100;
                     }};
  const auto to = client().zeros<int>(64);
  client().launch(shift, {.blocks = 1, .block = 64}, client().upload(std::vector(64, 5)), to);
  EXPECT_TRUE(faults(client(), locates_faults(), "shift", "read element -1 of argument 1, which has 64"));
  EXPECT_EQ(client().download(to), tabulate(64, [](uint32_t i) { return i == 0 ? 100 : 105; }));
}

TEST_P(Conformance, AStoreOrAnAtomicOutOfRangeIsDropped) {
  const auto all = client().zeros<int>(128);
  const Kernel store{"store", [](k::Out<int> x) { x[marked(k::global_id().x)] = 1; }};
  client().launch(store, {.blocks = 2, .block = 50}, all.slice(0, 99));
  EXPECT_TRUE(faults(client(), locates_faults(), "store", "wrote element 99 of argument 1, which has 99"));
  const Kernel add{"add", [](k::InOut<int> x) { k::atomic_add(x[marked(k::global_id().x)], 1); }};
  client().launch(add, {.blocks = 2, .block = 50}, all.slice(0, 99));
  EXPECT_TRUE(faults(client(), locates_faults(), "add", "updated element 99"));
  EXPECT_EQ(client().download(all), tabulate(128, [](uint32_t i) { return i < 99 ? 2 : 0; }));
}

TEST_P(Conformance, ALoopThatRunsOffEitherEndFaults) {
  const Kernel total{"total", [](k::I32 first, k::I32 end, k::In<int> longer, k::In<int> shorter, k::Out<int> result) {
                       k::Var<int> sum;
                       for (auto i : k::range(first, end)) sum += longer[i] * 10 + shorter[i];
                       result[0] = sum;
                     }};
  const auto ones = client().upload(std::vector(12, 1));
  const auto result = client().zeros<int>(1);
  const auto run = [&](int first, int end) {
    client().launch(total, {.blocks = 1, .block = 1}, first, end, ones.slice(4, 6), ones.slice(4, 4), result);
  };
  run(1, 4);
  EXPECT_EQ(client().download(result)[0], 33);
  for (const auto& [first, end, due] : {std::array{1, 5, 43}, {-1, 2, 22}, {-3, -1, 0}}) {
    run(first, end);
    EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, "total"));
    EXPECT_EQ(client().download(result)[0], due);
  }
}

TEST_P(Conformance, AnEmptyBufferHasNoElementToReach) {
  const Kernel first{"first", [](k::In<float> from, k::Out<float> to) { to[0] = from[marked(0)]; }};
  const auto to = client().upload(std::vector{1.F});
  client().launch(first, {.blocks = 1, .block = 1}, Buffer<float>(), to);
  EXPECT_TRUE(faults(client(), locates_faults(), "first", "element 0 of argument 1, which has 0"));
  EXPECT_EQ(client().download(to)[0], 0);
}

TEST_P(Conformance, SharedAndLocalArraysAreCheckedToo) {
  const Kernel reach{"reach", [](k::Config<bool> in_shared, k::Out<int> seen) {
                       auto t = k::thread_rank();
                       const auto use = [&](const auto& array) {
                         array[marked(t)] = 7;
                         seen[t] = array[t];
                       };
                       *in_shared ? use(k::Shared<int>(39)) : use(k::Local<int>(39));
                     }};
  for (const bool in_shared : {true, false}) {
    const auto seen = client().zeros<int>(40);
    client().launch(reach, {.blocks = 1, .block = 40}, in_shared, seen);
    EXPECT_TRUE(
        faults(client(), locates_faults(), "reach", in_shared ? "39 of a shared array" : "39 of a local array"));
    EXPECT_EQ(client().download(seen), tabulate(40, [](uint32_t i) { return i < 39 ? 7 : 0; }));
  }
}

TEST_P(Conformance, AnAccessThatIsGuardedOrUnusedDoesNotFault) {
  const Kernel guarded{"guarded", [](k::In<int> from, k::Out<int> to) {
                         auto i = k::global_id().x;
                         [[maybe_unused]] auto unused = from[i + 1000];
                         for (auto _ : k::when(i * 3 < from.size())) to[i] = from[i * 3];
                       }};
  const auto to = client().zeros<int>(4);
  client().launch(guarded, {.threads = 1000}, client().upload(std::vector(10, 5)), to);
  EXPECT_EQ(client().download(to), std::vector(4, 5));
}

TEST_P(Conformance, OptingOutOfChecksKeepsTheResultsAndShortensTheCode) {
  const auto gather = [](k::In<uint32_t> from, k::Out<uint32_t> to) {
    auto i = k::global_id().x;
    k::exit_if(i >= to.size());
    to[i] = from[from[i]];
  };
  const Kernel unchecked{"gather", gather, {.checked = false}};
  const auto from = client().upload(tabulate(77, [](uint32_t i) { return i * 5 % 77; }));
  const auto to = client().zeros<uint32_t>(77);
  client().launch(unchecked, {.threads = 77}, from, to);
  EXPECT_EQ(client().download(to), tabulate(77, [](uint32_t i) { return i * 25 % 77; }));
  if (is_interpreter()) return;
  EXPECT_LT(client().inspect(unchecked, {.threads = 77}, from, to).code.size(),
            client().inspect(Kernel("gather", gather), {.threads = 77}, from, to).code.size());
}

/// Each thread adds up every fourth element from its own, past an offset.
template <class I>
void sum_in_strides(k::Value<I> offset, k::Value<I> first, k::Value<I> end, k::In<int> x, k::Out<int> sums) {
  k::Var<int> sum;
  for (auto i : k::range(first + k::cast<I>(k::thread_rank()), end, 4)) sum = sum * 2 + x[offset + i];
  sums[k::thread_rank()] = sum;
}

TEST_P(Conformance, AStridedLoopIsCheckedWhereverItStartsAndEnds) {
  const auto x = client().upload(tabulate(64, [](std::uint32_t i) { return static_cast<int>(i) + 1; }));
  const auto sums = client().zeros<int>(4);
  const auto check = [&]<class I>(I offset, I first, I end) {
    client().launch(Kernel("strides", sum_in_strides<I>), {.blocks = 1, .block = 4}, offset, first, end, x, sums);
    std::vector<int> due(4);
    bool faults = false;
    for (I i = first; i < end; ++i) {
      const std::uint32_t index = static_cast<std::uint32_t>(offset) + static_cast<std::uint32_t>(i);
      faults |= index >= x.size();
      due[(i - first) % 4] = due[(i - first) % 4] * 2 + static_cast<int>(index < x.size() ? index + 1 : 0);
    }
    if (faults) {
      EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, "strides"));
    }
    EXPECT_EQ(client().download(sums), due) << offset << " + " << first << " to " << end;
  };
  for (int end = 0; end < 60; ++end) check(8, 0, end);
  for (const std::uint32_t end : {13U, 33U, 56U, 57U}) check(8U, 1U, end);
  check(20, -20, 44);
  check(20, -21, 44);
  check(-10, 10, 60);
  check(-10, 9, 60);
  check(0U - 10, 10U, 60U);
  check(50U, 0U - 50, 0U - 1);
}

}  // namespace
}  // namespace anydev::testing
