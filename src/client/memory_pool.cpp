#include "client/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev::detail {
namespace {

/// Classes are 256 bytes apart at first, and then there are 16 to each doubling.
constexpr int smallest_step_bits = 8;
constexpr int doubling_bits = 4;
/// A cache this small is never worth giving up.
constexpr std::uint64_t harmless_cache = 64 << 20;
/// How many of a class's newest blocks are searched for one that needs no ordering.
constexpr std::ptrdiff_t search_depth = 8;

int step_bits(std::size_t bytes) { return std::max(smallest_step_bits, std::bit_width(bytes - 1) - 1 - doubling_bits); }

std::size_t class_number(std::size_t bytes) {
  const int bits = step_bits(bytes);
  return (static_cast<std::size_t>(bits - smallest_step_bits) << doubling_bits) + ((bytes - 1) >> bits);
}

}  // namespace

MemoryPool::MemoryPool(runtime::Backend& backend, bool survives_fork)
    : backend_(backend),
      largest_block_(backend.properties().max_buffer_bytes),
      mutex_(survives_fork),
      cached_(class_number(largest_block_) + 1) {}

std::size_t MemoryPool::size_class(std::size_t bytes) const {
  const std::size_t last_byte = (bytes - 1) | ((std::size_t{1} << step_bits(bytes)) - 1);
  return std::min<std::uint64_t>(last_byte, largest_block_ - 1) + 1;
}

Block MemoryPool::take(std::size_t bytes, StreamId stream) {
  const std::size_t rounded = size_class(bytes);
  const std::scoped_lock lock(*mutex_);
  std::vector<Cached>& blocks = cached_[class_number(rounded)];
  if (blocks.empty()) return take_new(bytes, stream);

  if (blocks.back().user != stream) {
    const auto searched = blocks.rbegin() + std::min(search_depth, std::ssize(blocks));
    const auto own = std::ranges::find(blocks.rbegin(), searched, stream, &Cached::user);
    if (own != searched) std::swap(*own, blocks.back());
  }
  const Cached found = blocks.back();
  blocks.pop_back();
  stats_.cached -= found.bytes;
  ++stats_.hits;
  note_in_use(found.bytes);
  return {.memory = found.memory, .bytes = found.bytes, .user = found.user, .reused = true};
}

Block MemoryPool::take_new(std::size_t bytes, StreamId stream) {
  const std::size_t rounded = size_class(bytes);
  // Rounding up must not be what breaks the cap.
  Block block = allocate(stats_.in_use + rounded > cap_ ? bytes : rounded, stream);
  if (block.memory == nullptr && bytes != rounded) block = allocate(bytes, stream);
  if (block.memory == nullptr) {
    const bool capped = stats_.in_use + bytes > cap_;
    throw Error(Reason::out_of_memory,
                fmt::format("{} cannot be allocated on {}, with {} in use{}", base::format_bytes(bytes),
                            backend_.properties().name, base::format_bytes(stats_.in_use),
                            capped ? " under a cap of " + base::format_bytes(cap_) : ""),
                capped ? "drop buffers or raise the cap" : "drop buffers, or use smaller ones");
  }
  ++stats_.misses;
  note_in_use(block.bytes);
  return block;
}

void MemoryPool::note_in_use(std::size_t bytes) {
  stats_.in_use += bytes;
  stats_.peak_in_use = std::max(stats_.peak_in_use, stats_.in_use);
}

Block MemoryPool::allocate(std::size_t bytes, StreamId stream) {
  const std::uint64_t needed = stats_.in_use + bytes;
  if (needed > cap_) return {};
  if (needed + stats_.cached > std::min(cap_, 2 * std::max(needed, stats_.peak_in_use) + harmless_cache))
    release_cached();
  runtime::Backend::Allocated fresh = backend_.allocate(bytes);
  if (fresh.memory == nullptr && stats_.cached != 0) {
    release_cached();
    fresh = backend_.allocate(bytes);
  }
  return {fresh.memory, bytes, stream, fresh.zeroed};
}

void MemoryPool::give_back(const Block& block) noexcept {
  const std::scoped_lock lock(*mutex_);
  stats_.in_use -= block.bytes;
  if (block.bytes != size_class(block.bytes) || stats_.in_use + stats_.cached + block.bytes > cap_)
    return backend_.release(block.memory, block.bytes);
  try {
    cached_[class_number(block.bytes)].push_back({block.memory, block.bytes, block.user});
    stats_.cached += block.bytes;
  } catch (const std::bad_alloc&) {
    backend_.release(block.memory, block.bytes);
  }
}

MemoryStats MemoryPool::stats() {
  const std::scoped_lock lock(*mutex_);
  return stats_;
}

void MemoryPool::set_cap(std::optional<std::uint64_t> bytes) {
  const std::scoped_lock lock(*mutex_);
  cap_ = bytes.value_or(UINT64_MAX);
  if (stats_.in_use + stats_.cached > cap_) release_cached();
}

bool MemoryPool::trim() noexcept {
  const std::scoped_lock lock(*mutex_);
  const bool had_some = stats_.cached != 0;
  release_cached();
  return had_some;
}

void MemoryPool::release_cached() noexcept {
  for (std::vector<Cached>& blocks : cached_) {
    for (const Cached& block : std::exchange(blocks, {})) backend_.release(block.memory, block.bytes);
  }
  stats_.cached = 0;
}

}  // namespace anydev::detail
