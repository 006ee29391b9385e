#pragma once

// The memory that a test shares with the emulated runner, at the same address in both. The runner has no C++ library.

namespace anydev::testing::neon {

inline constexpr unsigned long arena_address = 0x2000'0000'0000;
inline constexpr unsigned long arena_bytes = 0x10'0000'0000;
/// The unit of allocation: two of the system's pages.
inline constexpr unsigned long page = 8192;

struct Range {
  const void* start;
  unsigned long bytes;
};

/// In the arena's first page. The runner maps the ranges, since QEMU is slow to map it all, and then calls
/// `entry(launch, scratch, 0, blocks)`.
struct Call {
  void (*entry)(const void* launch, void* scratch, unsigned long first, unsigned long last);
  const void* launch;
  void* scratch;
  unsigned long blocks;
  const Range* ranges;
  unsigned long range_count;
};

}  // namespace anydev::testing::neon
