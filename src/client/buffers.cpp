// The client's calls that make buffers and move their bytes.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <anydev/client.hpp>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "client/state.hpp"
#include "codegen/ptx_abi.hpp"

namespace anydev {
namespace {

using detail::Allocation;
using detail::Bytes;
using runtime::Queue;

/// What goes through the host at a time, in a copy between devices and in a fill.
constexpr std::size_t relay_bytes = 16 << 20;
constexpr std::size_t pattern_bytes = 64 << 10;

void require_same_size(std::size_t from, std::size_t to) {
  if (from != to)
    throw Error(Reason::invalid_argument, fmt::format("{} bytes cannot be copied to {} bytes", from, to),
                "the sizes must match; slice the larger");
}

std::size_t total_bytes(std::size_t count, std::size_t element_size, const Properties& device) {
  std::size_t bytes = 0;
  if (!__builtin_mul_overflow(count, element_size, &bytes) && bytes <= device.max_buffer_bytes) return bytes;
  throw Error(Reason::out_of_memory,
              fmt::format("{} elements of {} bytes are more than the largest buffer on {}, {}", count, element_size,
                          device.name, base::format_bytes(device.max_buffer_bytes)));
}

}  // namespace

NativeMemory detail::native_memory(const Bytes& bytes) {
  if (bytes.allocation == nullptr) return {};
  // The caller may use the memory on a stream that is not ours.
  if (const StreamId earlier = bytes.allocation->inherited_work; earlier != no_stream) {
    bytes.allocation->device->drain(earlier);
    bytes.allocation->inherited_work = no_stream;
  }
  const runtime::Address start = bytes.allocation->at(bytes.offset);
  return {start.memory, start.offset};
}

bool detail::may_overlap(const Bytes& a, const Bytes& b) {
  if (a.size == 0 || b.size == 0) return false;
  // Where handles are addresses, adopted memory can be another buffer's under a different one.
  const bool may_alias =
      (a.allocation->is_foreign() || b.allocation->is_foreign()) && a.allocation->device->backend->has_addresses();
  if (a.allocation->block.memory != b.allocation->block.memory && !may_alias) return false;
  const std::uintptr_t first = a.allocation->at(a.offset).linear();
  const std::uintptr_t second = b.allocation->at(b.offset).linear();
  return first < second + b.size && second < first + a.size;
}

void detail::expect_to_fill(void* memory, std::size_t bytes) noexcept { base::prefer_huge_pages(memory, bytes); }

void detail::throw_bad_slice(std::size_t first, std::size_t count, std::size_t size) {
  throw Error(Reason::invalid_argument,
              fmt::format("a slice of {} elements from {} does not fit a buffer of {}", count, first, size));
}

void detail::require_whole_elements(const Bytes& bytes, std::size_t element_size) {
  if (bytes.size == 0) return;
  const std::uintptr_t start = bytes.allocation->at(bytes.offset).linear();
  // Every tensor operation comes here, and some CPUs take 90 cycles to divide.
  const bool whole = std::has_single_bit(element_size)
                         ? ((bytes.offset | bytes.size) & (element_size - 1)) == 0
                         : bytes.offset % element_size == 0 && bytes.size % element_size == 0;
  if (whole && (start & (codegen::ptx_alignment(element_size) - 1)) == 0) return;
  throw Error(Reason::invalid_argument, fmt::format("{} bytes at {:#x} are not whole, aligned elements of {} bytes",
                                                    bytes.size, start, element_size));
}

detail::Share Client::allocate(std::size_t count, std::size_t element_size, bool zeroed) const {
  // A graph that is being recorded can take new memory, but would not clear it again.
  zeroed ? stream_->require_queue() : stream_->device->require_usable();
  const std::size_t bytes = total_bytes(count, element_size, properties());
  if (bytes == 0) return {};
  detail::Share allocation(std::make_unique<Allocation>(stream_->device, bytes, stream_->id));
  try {
    stream_->order_after(allocation->block.user);
  } catch (...) {
    // The block goes back to the pool, with the earlier work still ahead of it.
    allocation->note_use(allocation->block.user);
    throw;
  }
  if (zeroed && !allocation->block.zeroed) stream_->ask(&Queue::clear, allocation->at(0), bytes);
  if (!zeroed && allocation->block.reused) allocation->inherited_work.store(stream_->id, std::memory_order_relaxed);
  return allocation;
}

detail::Share Client::adopt_bytes(NativeMemory memory, std::size_t count, std::size_t element_size,
                                  std::shared_ptr<void> owner) const {
  stream_->device->require_usable();
  const std::size_t bytes = total_bytes(count, element_size, properties());
  if (bytes == 0) return {};
  if (memory.handle == nullptr) throw Error(Reason::invalid_argument, "the memory to adopt is null");
  if (memory.offset > UINTPTR_MAX - bytes ||
      reinterpret_cast<std::uintptr_t>(memory.handle) > UINTPTR_MAX - bytes - memory.offset) {
    throw Error(Reason::invalid_argument, fmt::format("the {} bytes to adopt, {} past {}, end beyond all addresses",
                                                      bytes, memory.offset, memory.handle));
  }
  stream_->device->backend->check_foreign({memory.handle, memory.offset}, bytes, element_size);
  return detail::Share(std::make_unique<Allocation>(stream_->device, memory, std::move(owner), *stream_));
}

void Client::write(std::span<const std::byte> data, const Bytes& to) const {
  require_same_size(data.size(), to.size);
  const runtime::Address start = stream_->use(to);
  if (!data.empty()) stream_->ask(&Queue::write, start, data);
}

void Client::read(const Bytes& from, std::span<std::byte> data) const {
  require_same_size(from.size, data.size());
  const runtime::Address start = stream_->use(from);
  wait();
  if (!data.empty()) stream_->ask(&Queue::read, start, data);
}

void Client::fill_bytes(const Bytes& to, std::span<const std::byte> element) const {
  const runtime::Address start = stream_->use(to);
  stream_->require_queue();
  if (to.size == 0) return;
  if (std::ranges::count(element, std::byte{0}) == std::ssize(element))
    return stream_->ask(&Queue::clear, start, to.size);

  // Some whole elements from the host, then doubled on the device: no kernel is needed for each type.
  std::vector<std::byte> pattern(
      std::min(to.size, (pattern_bytes + element.size() - 1) / element.size() * element.size()));
  std::ranges::copy(element, pattern.begin());
  for (std::size_t done = element.size(); done < pattern.size(); done *= 2)
    std::copy_n(pattern.data(), std::min(done, pattern.size() - done), &pattern[done]);
  stream_->ask(&Queue::write, start, pattern);
  for (std::size_t done = pattern.size(); done < to.size; done *= 2)
    stream_->ask(&Queue::copy, start, start + done, std::min(done, to.size - done));
}

void Client::copy_bytes(const Bytes& from, const Bytes& to) const {
  require_same_size(from.size, to.size);
  const runtime::Address target = stream_->use(to);
  stream_->require_queue();
  if (to.size == 0) return;

  if (const auto& other = from.allocation->device; other != stream_->device) {
    for (const auto& source : other->queues(detail::several_streams)) source->wait();
    const detail::Stream reader(other);
    std::vector<std::byte> relay(std::min(to.size, relay_bytes));
    for (std::size_t done = 0; done < to.size; done += relay.size()) {
      relay.resize(std::min(relay.size(), to.size - done));
      reader.ask(&Queue::read, from.allocation->at(from.offset + done), std::span(relay));
      stream_->ask(&Queue::write, target + done, relay);
    }
    return;
  }

  const runtime::Address source = stream_->use(from);
  if (!may_overlap(from, to)) return stream_->ask(&Queue::copy, source, target, to.size);
  const detail::Share between = allocate(to.size, 1, false);
  stream_->ask(&Queue::copy, source, between->at(0), to.size);
  stream_->ask(&Queue::copy, between->at(0), target, to.size);
}

MemoryStats Client::memory_stats() const {
  stream_->device->require_usable();
  return stream_->device->pool.stats();
}

void Client::set_memory_cap(std::optional<std::uint64_t> bytes) const {
  stream_->device->require_usable();
  stream_->device->pool.set_cap(bytes);
}

void Client::trim() const {
  stream_->device->require_usable();
  stream_->device->pool.trim();
}

}  // namespace anydev
