#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <anydev/error.hpp>

#include "base/brief_lock.hpp"
#include "base/fork_locks.hpp"
#include "runtime/backend.hpp"

namespace anydev::detail {

using StreamId = std::uint64_t;
inline constexpr StreamId several_streams = 0;
inline constexpr StreamId no_stream = UINT64_MAX;

/// A whole piece of device memory. Pieces are never split, since wgpu judges aliasing by the buffer.
struct Block {
  runtime::MemoryHandle memory;
  std::size_t bytes;
  /// The stream whose queued work may still use it.
  StreamId user;
  /// New from the device, and known to hold zeros.
  bool zeroed = false;
  /// From the cache, so that an earlier buffer's work on it may still be queued.
  bool reused = false;
};

/// Keeps freed blocks for reuse, by size class. Before it grows past twice the most that was ever in use, or past the
/// cap, or when the device refuses, it lets the cache go.
class MemoryPool {
 public:
  MemoryPool(runtime::Backend& backend, bool survives_fork);
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim(); }

  /// For one byte or more. Throws `out_of_memory`. If the block's `user` is not `stream`, the caller orders the two.
  Block take(std::size_t bytes, StreamId stream);
  void give_back(const Block& block) noexcept;

  MemoryStats stats();
  void set_cap(std::optional<std::uint64_t> bytes);
  /// Whether there was anything to give back.
  bool trim() noexcept;

  /// Drivers need room for code, graphs and stacks too. If `work` runs out, it is run once more without the cache.
  decltype(auto) making_room(auto work) {
    try {
      return work();
    } catch (const Error& error) {
      if (error.reason() != Reason::out_of_memory || !trim()) throw;
    }
    return work();
  }

 private:
  struct Cached {
    runtime::MemoryHandle memory;
    std::size_t bytes;
    StreamId user;
  };

  std::size_t size_class(std::size_t bytes) const;
  Block take_new(std::size_t bytes, StreamId stream);
  void note_in_use(std::size_t bytes);
  Block allocate(std::size_t bytes, StreamId stream);
  void release_cached() noexcept;

  runtime::Backend& backend_;
  std::uint64_t largest_block_;
  base::AwaitedByFork<base::BriefLock> mutex_;
  /// By the number of their class.
  std::vector<std::vector<Cached>> cached_;
  MemoryStats stats_;
  std::uint64_t cap_ = UINT64_MAX;
};

}  // namespace anydev::detail
