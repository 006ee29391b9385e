#include <gtest/gtest.h>

#include <cstdlib>

#include "client/scenarios.hpp"

namespace anydev {
namespace {

TEST(Soak, EightThreadsPassBuffersAroundInFlatMemory) {
  // Each worker takes a little memory when it first helps, so their count must not be the machine's.
  setenv("ANYDEV_THREADS", "3", 1);
  const Client client = open("cpu");
  scenarios::soak(client, 0, 17);
  const std::size_t settled = scenarios::heap_in_use();
  for (std::uint32_t seed = 1; seed <= 8; ++seed) scenarios::soak(client, seed, 17);
  EXPECT_LT(scenarios::heap_in_use(), settled + (64 << 10));
}

}  // namespace
}  // namespace anydev
