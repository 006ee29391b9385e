#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>

#include "in_a_child.hpp"

namespace anydev {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

/// Lets the process map only that many bytes more. Gives the limit that it had.
inline rlimit limit_address_space(std::uint64_t room) {
  std::uint64_t pages = 0;
  EXPECT_TRUE(std::ifstream("/proc/self/statm") >> pages);
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit lowered{(pages * getpagesize()) + room, before.rlim_max};
  EXPECT_EQ(setrlimit(RLIMIT_AS, &lowered), 0);
  return before;
}

/// Runs the checks in a child that may map 1 GiB more and use 20 s of CPU, so a refusal that comes late fails.
template <class Checks>
void under_caps(Checks checks) {
  in_a_child([&] {
    // A sanitizer maps memory of its own, and is several times slower.
    if (!is_sanitized) limit_address_space(1U << 30U);
    const rlim_t seconds = is_sanitized ? 200 : 20;
    const rlimit time{seconds, seconds};
    ASSERT_EQ(setrlimit(RLIMIT_CPU, &time), 0);
    checks();
  });
}

}  // namespace anydev
