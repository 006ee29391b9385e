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

/// Runs the checks in a child that may map 1 GiB more and use 20 s of CPU, so a refusal that comes late fails.
template <class Checks>
void under_caps(Checks checks) {
  in_a_child([&] {
    const auto cap = [](int resource, rlim_t most) {
      const rlimit limit{most, most};
      ASSERT_EQ(setrlimit(resource, &limit), 0);
    };
    std::uint64_t pages = 0;
    ASSERT_TRUE(std::ifstream("/proc/self/statm") >> pages);
    // A sanitizer maps memory of its own, and is several times slower.
    if (!is_sanitized) cap(RLIMIT_AS, (pages * getpagesize()) + (1U << 30U));
    cap(RLIMIT_CPU, is_sanitized ? 200 : 20);
    checks();
  });
}

}  // namespace anydev
