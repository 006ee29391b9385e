// Forking while other threads are inside a client.

#include <gtest/gtest.h>

#include <latch>
#include <thread>

#include <anydev/anydev.hpp>

#include "client/scenarios.hpp"
#include "in_a_child.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

TEST(Fork, TheCpuWorksInEveryChildOfABusyProcess) {
  if (is_sanitized) GTEST_SKIP() << scenarios::why_not_sanitized;
  in_a_child([] {
    // With no cache, parent and child are both in LLVM.
    setenv("ANYDEV_CACHE_DIR", "/dev/null", 1);
    const Client cpu = open("cpu");
    scenarios::fork_while_busy(cpu, 20, [&] {
      scenarios::use_everything(client(cpu.device()), -1);
      const auto large = cpu.uninitialized<int>(1 << 20);
      cpu.fill(large, 7);
      EXPECT_TRUE(cpu.download(large) == std::vector(large.size(), 7));
    });
  });
}

TEST(Fork, SoDoesTheChecker) {
  if (is_sanitized) GTEST_SKIP() << scenarios::why_not_sanitized;
  const Client client = checker();
  scenarios::fork_while_busy(client, 10, [&] { scenarios::use_everything(client, 0); });
}

TEST(Fork, AChildCompilesTheKernelThatAnotherThreadWasStoppedIn) {
  const Client client = interpreter();
  std::latch stopped(1);
  std::latch may_go_on(1);
  set_log_callback([&](std::string_view) {
    stopped.count_down();
    may_go_on.wait();
  });
  const std::jthread compiling([&] { scenarios::use_everything(client, 0); });
  stopped.wait();
  set_log_callback({});
  in_a_child([&] {
    alarm(60);
    scenarios::use_everything(client, 0);
  });
  may_go_on.count_down();
}

}  // namespace
}  // namespace anydev
