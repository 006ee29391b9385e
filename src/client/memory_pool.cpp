#include "client/memory_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev::detail {
namespace {

constexpr std::size_t smallest_class = 256;
constexpr std::size_t classes_per_doubling = 16;
/// A cache this small is never worth giving up.
constexpr std::uint64_t harmless_cache = 64 << 20;
/// How many of a class's newest blocks are searched for one that needs no ordering.
constexpr std::ptrdiff_t search_depth = 8;

}  // namespace

std::size_t MemoryPool::size_class(std::size_t bytes) const {
  const std::size_t step = std::max(smallest_class, std::bit_floor(bytes) / classes_per_doubling);
  return std::min<std::uint64_t>((bytes + step - 1) & ~(step - 1), backend_.properties().max_buffer_bytes);
}

Block MemoryPool::take(std::size_t bytes, StreamId stream) {
  const std::size_t rounded = size_class(bytes);
  const std::scoped_lock lock(*mutex_);
  Block block{};
  if (const auto found = cached_.find(rounded); found != cached_.end() && !found->second.empty()) {
    std::vector<Block>& blocks = found->second;
    const auto searched = blocks.rbegin() + std::min(search_depth, std::ssize(blocks));
    const auto own = std::find_if(blocks.rbegin(), searched, [&](const Block& one) { return one.user == stream; });
    if (own != searched) std::swap(*own, blocks.back());
    block = blocks.back();
    block.reused = true;
    blocks.pop_back();
    stats_.cached -= block.bytes;
    ++stats_.hits;
  } else {
    // Rounding up must not be what breaks the cap.
    block = allocate(stats_.in_use + rounded > cap_ ? bytes : rounded, stream);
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
  }
  stats_.in_use += block.bytes;
  stats_.peak_in_use = std::max(stats_.peak_in_use, stats_.in_use);
  return block;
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
    cached_[block.bytes].push_back({block.memory, block.bytes, block.user});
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
  for (const auto& [bytes, blocks] : cached_) {
    for (const Block& block : blocks) backend_.release(block.memory, bytes);
  }
  cached_.clear();
  stats_.cached = 0;
}

}  // namespace anydev::detail
