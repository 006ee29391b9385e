#include "runtime/cpu/thread_pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

#include "in_a_child.hpp"

namespace anydev::runtime::cpu {
namespace {

using std::uint64_t;

bool does_each_item_once(ThreadPool& pool, uint64_t count, uint64_t grain) {
  std::vector<std::atomic<int>> visits(count);
  pool.run(count, grain, [&](uint64_t first, uint64_t last) {
    for (uint64_t item = first; item < last; ++item) ++visits.at(item);
  });
  return std::ranges::all_of(visits, [](int times) { return times == 1; });
}

TEST(ThreadPool, DoesEachItemOnceWhateverTheCounts) {
  for (const std::uint32_t threads : {1, 2, 3, 8}) {
    ThreadPool pool(threads);
    for (const uint64_t count : {0, 1, 2, 3, 7, 64, 1001}) {
      for (const uint64_t grain : {1, 3, 500})
        EXPECT_TRUE(does_each_item_once(pool, count, grain)) << threads << " " << count << " " << grain;
    }
  }
}

TEST(ThreadPool, LittleWorkStaysOnTheCallersThread) {
  ThreadPool pool(4);
  std::vector<std::thread::id> workers;
  pool.run(15, 8, [&](uint64_t, uint64_t) { workers.push_back(std::this_thread::get_id()); });
  EXPECT_EQ(workers, std::vector{std::this_thread::get_id()});
}

/// Hangs unless that many threads work at once, and gives how many had finished when the job returned.
int meet(ThreadPool& pool, int threads) {
  std::latch all_started(threads);
  std::atomic<int> finished = 0;
  pool.run(threads, 1, [&](uint64_t, uint64_t) {
    all_started.arrive_and_wait();
    ++finished;
  });
  return finished;
}

TEST(ThreadPool, EveryThreadTakesPartAndTheCallerWaitsForThem) {
  ThreadPool pool(4);
  for (int job = 0; job < 3; ++job) {
    EXPECT_EQ(meet(pool, 4), 4);
    // Long enough for the workers to fall asleep, so that the next job must wake them.
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST(ThreadPool, ServesSeveralCallersAndJobsInsideJobs) {
  ThreadPool pool(3);
  const auto call = [&] {
    for (int job = 0; job < 300; ++job)
      pool.run(4, 1, [&](uint64_t, uint64_t) { EXPECT_TRUE(does_each_item_once(pool, 20, 1)); });
  };
  const std::jthread second(call);
  const std::jthread third(call);
  call();
}

TEST(ThreadPool, AChildForkedStraightAfterAJobHasWorkersOfItsOwn) {
  ThreadPool pool(8);
  for (int attempt = 0; attempt < 50; ++attempt) {
    ASSERT_TRUE(does_each_item_once(pool, 16, 1));
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);  // A child that hangs is a failure, and must not outlive the test.
      _exit(meet(pool, 8) == 8 ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0) << "attempt " << attempt;
  }
}

TEST(ThreadPool, SoHasAChildForkedDuringAnotherThreadsJob) {
  ThreadPool pool(4);
  std::latch all_started(4);
  std::latch forked(1);
  const std::jthread caller([&] {
    pool.run(4, 1, [&](uint64_t, uint64_t) {
      all_started.count_down();
      forked.wait();
    });
  });
  all_started.wait();
  in_a_child([&] {
    alarm(20);
    EXPECT_EQ(meet(pool, 4), 4);
  });
  forked.count_down();
}

}  // namespace
}  // namespace anydev::runtime::cpu
