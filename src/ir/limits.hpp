#pragma once

// How large a kernel may be. The limits on its parameters are in <anydev/detail/ops.hpp>, and those on its block and
// its shared memory are the device's.

#include <cstdint>
#include <optional>

#include <anydev/error.hpp>

#include "ir/kernel.hpp"

namespace anydev::ir {

// While it is traced.

inline constexpr std::uint32_t most_instructions = 200'000;
inline constexpr std::uint32_t deepest_nesting = 128;
/// Shared and local ones. Each field of a struct is an array of its own.
inline constexpr std::uint32_t most_arrays = 4096;
inline constexpr std::uint32_t most_array_elements = 1 << 24;
/// For one thread's local arrays together.
inline constexpr std::uint32_t most_local_bytes = 64 << 10;
/// In bytes.
inline constexpr std::uint32_t longest_name = 4096;
inline constexpr std::uint32_t longest_format = 4096;
/// Of a width or a precision in a format.
inline constexpr std::uint32_t most_format_digits = 3;

// Once it is optimised. The time of any compiler grows faster than these do.

/// Accesses, branches, loops, jumps, barriers, warp operations and prints.
inline constexpr std::uint32_t most_steps = 5000;
/// A variable that a branch or a loop assigns to counts once for each way out of it, and twice for going round.
inline constexpr std::uint32_t most_carried_values = 50'000;
/// That are needed at any one point.
inline constexpr std::uint32_t most_live_values = 4096;

/// Of a kernel in SSA form.
struct Size {
  std::uint64_t steps = 0;
  std::uint64_t carried_values = 0;
  std::uint64_t live_values = 0;
};

Size measure(const Kernel& ssa);

/// The refusal, if it is past a limit.
std::optional<Error> excess(const Signature& kernel, const Size& size);

}  // namespace anydev::ir
