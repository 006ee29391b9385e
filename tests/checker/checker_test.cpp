// What the checker finds, and printing. That it finds nothing in sound kernels is the conformance suite's part.

#include <gmock/gmock.h>

#include <cstdlib>

#include <anydev/anydev.hpp>

#include "base/text.hpp"
#include "errors.hpp"

namespace anydev {
namespace {

namespace k = lang;
using std::uint32_t;

/// Runs two blocks of four threads on a buffer of eight.
void run(void (*body)(k::InOut<uint32_t>), const Client& client = checker()) {
  client.launch(Kernel{"suspect", body}, {.blocks = 2, .block = 4}, client.zeros<uint32_t>(8));
  client.wait();
}

Error finding(void (*body)(k::InOut<uint32_t>)) {
  return error_of([&] { run(body); });
}

std::string place(int line) { return std::string(__FILE__) + ":" + std::to_string(line); }

TEST(Checker, NamesTheThreadAndLineOfAnAccessOutOfRange) {
  const int line = __LINE__ + 1;
  const Error error = finding([](k::InOut<uint32_t> x) { x[k::global_id().x + 2] = 1; });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "wrote element 8", place(line), "thread (2, 0, 0) of block (1, 0, 0)"));
}

TEST(Checker, FindsAMissingBarrierAndNamesBothSides) {
  const int line = __LINE__ + 5;
  const Error error = finding([](k::InOut<uint32_t> x) {
    k::Shared<uint32_t> tile(4);
    tile[k::thread_rank()] = 1;
    k::barrier();
    x[k::global_id().x] = tile[3 - k::thread_rank()];
    tile[k::thread_rank()] = 2;
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault,
                   "thread (2, 0, 0) of block (0, 0, 0) read element 1 of a shared array at " + place(line),
                   "race with the store by thread (1, 0, 0) of block (0, 0, 0) at " + place(line + 1), "k::barrier()"));
}

TEST(Checker, FindsAStoreThatOvertakesAnotherBlocksRead) {
  const Error error = finding([](k::InOut<uint32_t> x) {
    auto seen = x[0];
    k::barrier();
    for (auto _ : k::when(k::global_id().x == 7)) x[0] = 5;
    for (auto _ : k::when(k::global_id().x != 0)) x[k::global_id().x] = seen;
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "race with the read by", "of block (0, 0, 0)", "two launches"));
}

TEST(Checker, FindsRacesBetweenStoresAndWithAtomics) {
  EXPECT_TRUE(says(finding([](k::InOut<uint32_t> x) { x[0] = k::thread_rank(); }), Reason::kernel_fault,
                   "race with the store"));
  const Error error = finding([](k::InOut<uint32_t> x) {
    k::atomic_add(x[0], 1);
    for (auto _ : k::when(k::global_id().x == 1)) x[1] = x[0];
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "race with the atomic"));
}

TEST(Checker, FindsARaceThroughTwoArgumentsThatAlias) {
  const Client client = checker();
  const auto x = client.zeros<int>(5);
  const Kernel shift{"shift", [](k::In<int> from, k::Out<int> to) { to[k::thread_rank()] = from[k::thread_rank()]; }};
  client.launch(shift, {.blocks = 1, .block = 4}, x.slice(0, 4), x.slice(1, 4));
  EXPECT_TRUE(says(error_of([&] { client.wait(); }), Reason::kernel_fault, "race"));
}

TEST(Checker, AcceptsOneFlagSetByAllAndResultsPassedBehindAFence) {
  EXPECT_NO_THROW(run([](k::InOut<uint32_t> x) { x[0] = 1; }));
  static constexpr auto last_block_sums = [](const k::InOut<uint32_t>& x, bool fenced) {
    k::exit_if(k::thread_rank() != 0);
    x[k::block_id().x] = 5;
    if (fenced) k::fence();
    for (auto _ : k::when(k::atomic_add(x[7], 1) == 1)) x[6] = x[0] + x[1];
  };
  EXPECT_NO_THROW(run([](k::InOut<uint32_t> x) { last_block_sums(x, true); }));
  EXPECT_TRUE(says(finding([](k::InOut<uint32_t> x) { last_block_sums(x, false); }), Reason::kernel_fault, "race"));
}

TEST(Checker, FindsSharedMemoryThatOnlyAnEarlierBlockSet) {
  const Error error = finding([](k::InOut<uint32_t> x) {
    k::Shared<uint32_t> flag(1);
    for (auto _ : k::when(k::global_id().x == 0)) flag[0] = 1;
    k::barrier();
    x[k::global_id().x] = flag[0];
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "of block (1, 0, 0) read element 0 of a shared array", "unset"));
}

TEST(Checker, FindsAResultReadBeforeItsStreamIsWaitedFor) {
  const Kernel produce{"produce", [](k::Out<int> x) { x[k::thread_rank()] = 1; }};
  const Client first = checker();
  const Client second = first.new_stream();
  const auto x = first.uninitialized<int>(8);

  first.launch(produce, {.blocks = 1, .block = 4}, x);
  EXPECT_NO_THROW(second.fill(x.slice(4, 4), 0); second.wait()) << "the kernel did not touch these";
  EXPECT_TRUE(says(error_of([&] { second.download(x); }), Reason::kernel_fault, "a download reads",
                   "kernel \"produce\" may still be writing"));

  second.wait_for(first.mark());
  EXPECT_NO_THROW(second.download(x));
  first.launch(produce, {.blocks = 1, .block = 4}, x);
  first.wait();
  EXPECT_NO_THROW(second.download(x));
}

TEST(Checker, TakesOverAProgramWhenTheVariableIsSet) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto racy_program = [](const char* setting) {
    setenv("ANYDEV_CHECK", setting, 1);
    try {
      run([](k::InOut<uint32_t> x) { x[0] = k::thread_rank(); }, open("cpu"));
    } catch (const Error& error) {
      std::exit(error.reason() == Reason::kernel_fault ? 7 : 1);
    }
    std::exit(0);
  };
  EXPECT_EXIT(racy_program("1"), ::testing::ExitedWithCode(7), "");
  EXPECT_EXIT(racy_program("0"), ::testing::ExitedWithCode(0), "");
}

TEST(Print, EachThreadThatReachesItWritesALine) {
  for (const Client& client : {checker(), open("cpu")}) {
    ::testing::internal::CaptureStdout();
    run(
        [](k::InOut<uint32_t>) {
          auto i = k::global_id().x;
          k::exit_if(i % 3 != 1);
          k::print("{} {} {:.2f} {} {}", i, -k::cast<std::int64_t>(i), k::cast<Half>(i) / 4, k::cast<double>(i) / 8,
                   i > 2);
        },
        client);
    const std::string output = ::testing::internal::GetCapturedStdout();
    EXPECT_THAT(
        base::split(output, '\n'),
        ::testing::UnorderedElementsAre("1 -1 0.25 0.125 false", "4 -4 1.00 0.5 true", "7 -7 1.75 0.875 true", ""));
  }
}

TEST(Print, AFormatThatDoesNotFitIsAnError) {
  const int line = __LINE__ + 1;
  const Error error = finding([](k::InOut<uint32_t>) { k::print("{} and {}", k::thread_rank()); });
  EXPECT_TRUE(says(error, Reason::invalid_kernel, "does not fit", place(line)));
}

}  // namespace
}  // namespace anydev
