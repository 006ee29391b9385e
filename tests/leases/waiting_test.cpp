#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "leases/fixture.hpp"

namespace anydev {

using LeaseWait = Leasing;
using namespace std::chrono_literals;

TEST_F(LeaseWait, ItSaysWhatItWaitsForAndGetsTheCardWhenItIsFree) {
  add_cards(1);
  Job holder("");
  ASSERT_EQ(holder.line(), "0");
  LeaseOptions options = patiently;
  options.on_wait = [&](const std::string& obstacles) {
    EXPECT_PRED2(has, obstacles, "cuda:0 (Tesla T4) is leased to " + process(holder.id()));
    holder.finish();
  };
  EXPECT_EQ(attempt("auto", options), "cuda:0");
}

TEST_F(LeaseWait, ItEndsOnTimeOnRequestOrOnAnException) {
  add_cards(1);
  Lease held = lease();
  const int surveys = machine.calls("spawn cuda");
  EXPECT_TRUE(says(denial("auto", {.wait = 200ms}), Reason::busy, "after 0.2 s", "leased to"));
  EXPECT_EQ(machine.calls("spawn cuda"), surveys + 1) << "waiting for a lease asks no driver again";

  int calls = 0;
  LeaseOptions options{.wait = LeaseOptions::forever, .keep_waiting = [&] { return ++calls < 3; }};
  EXPECT_TRUE(says(denial("auto", options), Reason::busy, "called off"));
  options.keep_waiting = []() -> bool { throw std::system_error(std::make_error_code(std::errc::interrupted)); };
  EXPECT_THROW(attempt("auto", options), std::system_error);
  EXPECT_EQ(attempt("auto", {.wait = -1s}), "invalid_argument");

  held.release();
  EXPECT_EQ(attempt(), "cuda:0") << "those who gave up have left the queue";
}

TEST_F(LeaseWait, WhatNoWaitCanHelpFailsAtOnce) {
  add_cards(2);
  machine.add(nvidia({{"compute_mode", "2"}}));
  const Lease held = lease();
  const LeaseOptions options{.wait = 1min, .on_wait = [](const std::string& what) { FAIL() << what; }};
  EXPECT_EQ(attempt(several(4), options), "no_such_device");
  EXPECT_EQ(attempt(needing("gpu", 17 * gib), options), "insufficient_memory");
  EXPECT_EQ(attempt("cuda:2", options), "busy");
  EXPECT_EQ(attempt("hip", options), "no_driver");
}

TEST_F(LeaseWait, SoDoesMoreMemoryThanAnIdleCardHasFree) {
  machine.add(nvidia({{"free", "15.99"}}));
  const LeaseOptions options{.wait = 5s, .on_wait = [](const std::string& what) { FAIL() << what; }};
  EXPECT_EQ(attempt(needing("gpu", 16 * gib), options), "insufficient_memory");
  machine.change(0, "free", "1");
  const simulated::Run run = machine.run("exec --device gpu --min-memory 20GiB --wait true");
  EXPECT_EQ(run.status, 125);
  EXPECT_PRED2(has, run.err, "has 16.0 GiB in all; ask for less");
}

TEST_F(LeaseWait, ItOutlastsAForeignJobAndItsMemory) {
  machine.add(nvidia({{"owners", "4000000"}, {"free", "1"}}));
  EXPECT_EQ(attempt(needing("auto", 8 * gib), {.share = true}), "insufficient_memory");
  LeaseOptions options = patiently;
  options.on_wait = [&](const std::string& /*obstacles*/) {
    machine.change(0, "owners", "");
    machine.change(0, "free", "15");
  };
  EXPECT_EQ(attempt(needing("auto", 8 * gib), options), "cuda:0");
}

TEST_F(LeaseWait, ADriverThatFailsDuringTheWaitDoesNotSendAutoToTheCpu) {
  machine.add(nvidia({{"apis", "cuda"}}));
  Lease held = lease();
  LeaseOptions options = patiently;
  options.on_wait = [&](const std::string& /*obstacles*/) {
    machine.set("cuda.fault", "crash");
    held.release();
  };
  EXPECT_EQ(attempt("auto", options), "probe_crashed");
}

TEST_F(LeaseWait, AWaiterForSeveralCardsIsNotOvertaken) {
  add_cards(2);
  Job holder("");
  ASSERT_EQ(holder.line(), "0");
  Job pair("--count 2 --wait");
  ASSERT_PRED2(has, pair.line(), "waiting for 2 GPUs");
  EXPECT_TRUE(says(denial(), Reason::busy, "cuda:1 (Tesla T4) is kept for " + process(pair.id())));
  const Job single("--wait");
  ASSERT_PRED2(has, single.line(), "waiting for 1 GPU");

  holder.finish();
  EXPECT_EQ(pair.result(), "0,1");
  pair.finish();
  EXPECT_EQ(single.result(), "0");
}

TEST_F(LeaseWait, AWaiterKeepsOnlyCardsThatWouldServeIt) {
  add_cards(2);
  machine.add(nvidia({{"owners", "4000000"}}));
  const Job holder("");
  ASSERT_EQ(holder.line(), "0");
  const Job for_one("--device cuda:0 --wait");
  const Job for_all("--count 3 --wait");
  ASSERT_PRED2(has, for_one.line(), "waiting");
  ASSERT_PRED2(has, for_all.line(), "waiting");
  EXPECT_EQ(attempt(), "cuda:1") << "a foreign job may last for ever";
}

TEST_F(LeaseWait, AHolderThatNeedsAnotherCardDoesNotQueueBehindOneWhoWaitsForIt) {
  add_cards(2);
  const Lease held = lease();
  const Job pair("--count 2 --wait");
  ASSERT_PRED2(has, pair.line(), "waiting");
  EXPECT_EQ(attempt(), "cuda:1");
  std::thread([] { EXPECT_EQ(attempt(), "busy") << "another thread is another job"; }).join();
}

TEST_F(LeaseWait, AWaiterThatWasStoppedOrKilledKeepsNoCard) {
  add_cards(2);
  const Job holder("");
  ASSERT_EQ(holder.line(), "0");
  Job killed("--count 2 --wait");
  ASSERT_PRED2(has, killed.line(), "waiting");
  killed.kill(SIGKILL);
  EXPECT_EQ(attempt(), "cuda:1");

  const Job stopped("--count 2 --wait");
  ASSERT_PRED2(has, stopped.line(), "waiting");
  kill(stopped.id(), SIGSTOP);
  waitpid(stopped.id(), nullptr, WUNTRACED);
  EXPECT_EQ(attempt(), "busy");
  for (const auto& note : std::filesystem::directory_iterator(machine.path("/dev/shm"))) {
    last_write_time(note, note.last_write_time() - 12s);
  }
  EXPECT_EQ(attempt(), "cuda:1");
}

}  // namespace anydev
