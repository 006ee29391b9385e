#pragma once

#include <cstdint>

// Where anydev's kernels get other limits than a driver reports. The runtimes keep to these, and selection foresees
// them.
namespace anydev::kernel_room {

inline constexpr std::uint32_t most_block_threads = 1024;
inline constexpr std::uint32_t cpu_shared_bytes = 256 << 10;

/// Of a block's shared memory, for votes across the block; on wgpu also for rounding arrays up to words.
inline constexpr std::uint32_t reserved_on_hip_and_metal = 16;
inline constexpr std::uint32_t reserved_on_wgpu = 256;

/// WGSL's indices and offsets are 32 bits, and a negative index must be out of range.
inline constexpr std::uint64_t largest_wgpu_buffer = std::uint64_t{1} << 31U;

}  // namespace anydev::kernel_room
