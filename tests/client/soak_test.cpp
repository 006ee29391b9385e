#include <gtest/gtest.h>

#include "client/scenarios.hpp"

namespace anydev {
namespace {

TEST(Soak, EightThreadsPassBuffersAroundInFlatMemory) {
  const Client client = open("cpu");
  scenarios::soak(client, 0, 17);
  const std::size_t settled = scenarios::heap_in_use();
  for (std::uint32_t seed = 1; seed <= 8; ++seed) scenarios::soak(client, seed, 17);
  EXPECT_LT(scenarios::heap_in_use(), settled + (64 << 10));
}

}  // namespace
}  // namespace anydev
