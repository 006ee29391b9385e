#pragma once

// Uses of a client that each runtime's tests put through trouble of their own.

#include <cstdint>
#include <functional>
#include <optional>

#include <anydev/client.hpp>

namespace anydev::scenarios {

/// Allocates, transfers, compiles, launches, times, replays, orders and adopts, on streams of its own, and expects
/// right answers. Each `program` is a new kernel, whose arguments are a digit and the numbers to append it to.
void use_everything(const Client& client, int program, const std::function<void()>& before_tidying = [] {});

/// Empty if it throws nothing.
std::optional<Error> failure_of(const std::function<void()>& work);

/// Prints how many faults a test injected, and expects some.
void report_faults(const char* kind, std::int64_t count);

/// Eight threads launch, copy and free buffers of up to 2^`size_bits` numbers, which they pass around. It expects
/// right answers, and that the pool has no more in use afterwards.
void soak(const Client& client, std::uint32_t seed, int size_bits);

/// The bytes that `malloc` has handed out; 0 under a sanitizer.
std::size_t heap_in_use();

/// Runs the checks in one forked child after another, while other threads open, allocate, compile, launch and wait.
void fork_while_busy(const Client& client, int children, const std::function<void()>& checks);
inline constexpr const char* why_not_sanitized = "a sanitizer's allocator may stay locked in a busy process's child";

/// In such a child of a GPU's client: every call is refused, and the CPU works.
void expect_only_the_cpu_to_work(const Client& gpu);

/// Starts that many new kernels on the client and waits for none. Gives their buffer.
Buffer<int> queue_work(const Client& client, int kernels);

}  // namespace anydev::scenarios
