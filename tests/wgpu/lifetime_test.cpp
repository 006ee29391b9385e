// Long use, forks and exits on Mesa's software drivers.

#include <gtest/gtest.h>

#include <cstdlib>

#include "client/scenarios.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

/// Each test runs in a child, since one that is forked after wgpu has started cannot use it.
using Software = testing::TestWithParam<std::string>;

INSTANTIATE_TEST_SUITE_P(, Software, testing::Values("vulkan", "gl"), [](const auto& api) { return api.param; });

Client open_software() { return open(Software::GetParam() + ":software"); }

TEST_P(Software, EightThreadsPassBuffersAroundInFlatMemory) {
  in_a_child([] {
    const Client gpu = open_software();
    for (std::uint32_t seed = 0; seed < 2; ++seed) scenarios::soak(gpu, seed, 14);
    const std::size_t settled = scenarios::heap_in_use();
    for (std::uint32_t seed = 2; seed < 6; ++seed) scenarios::soak(gpu, seed, 14);
    EXPECT_LT(scenarios::heap_in_use(), settled + (1 << 20));
  });
}

TEST_P(Software, EveryChildOfABusyProcessIsRefusedAndHasTheCpu) {
  if (is_sanitized) GTEST_SKIP() << scenarios::why_not_sanitized;
  in_a_child([] {
    const Client gpu = open_software();
    scenarios::fork_while_busy(gpu, 10, [&] { scenarios::expect_only_the_cpu_to_work(gpu); });
  });
}

/// The shared client is never closed, but a program's own static stream is, after the driver's younger statics.
void exit_while_the_driver_compiles(bool on_static_stream) {
  in_a_child([&] {
    alarm(60);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    // It runs after the driver's destructors, and gives the driver's threads time to meet them.
    std::atexit([] {
      usleep(200'000);
      _exit(0);
    });
    static std::optional<Client> stream;
    const Client gpu = open_software();
    scenarios::queue_work(on_static_stream ? stream.emplace(gpu.new_stream()) : gpu, 10);
    std::exit(2);
  });
}

TEST_P(Software, AProcessMayExitWithWorkQueued) { exit_while_the_driver_compiles(false); }
TEST_P(Software, AProgramsStaticStreamMayHaveWorkQueuedAtExit) { exit_while_the_driver_compiles(true); }

}  // namespace
}  // namespace anydev
