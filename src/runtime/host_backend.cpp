#include "runtime/host_backend.hpp"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <new>

#include "base/pages.hpp"
#include "device/kernel_room.hpp"
#include "ir/message.hpp"

namespace anydev::runtime {
namespace {

constexpr std::align_val_t cache_line{64};
/// From this size, memory comes from the system: already zero, and on huge pages.
constexpr std::size_t least_mapped = std::size_t{2} << 20U;

}  // namespace

double HostMarker::seconds_since(Marker& earlier) {
  return std::chrono::duration<double>(time_ - static_cast<HostMarker&>(earlier).time_).count();
}

void HostQueue::clear(Address to, std::size_t bytes) {
  backend_.in_pieces(
      bytes, [to](std::size_t first, std::size_t last) { std::memset(host_pointer(to) + first, 0, last - first); });
}

void HostQueue::move(const std::byte* from, std::byte* to, std::size_t bytes) {
  // An upload's or a download's data can be the very memory that was adopted.
  if (std::less()(from, to + bytes) && std::less()(to, from + bytes)) {
    std::memmove(to, from, bytes);
    return;
  }
  backend_.in_pieces(
      bytes, [from, to](std::size_t first, std::size_t last) { std::memcpy(to + first, from + first, last - first); });
}

void HostQueue::record_fault(const std::optional<Error>& fault) {
  if (fault) fault_.record(*fault);
}

std::optional<Error> fault_in(const codegen::CpuScratchHeader& scratch, const Dispatch& dispatch) {
  if (scratch.fault_site_plus_one == 0) return std::nullopt;
  const ir::Signature& kernel = dispatch.program->signature();
  const auto site = static_cast<std::uint32_t>(scratch.fault_site_plus_one - 1);
  return out_of_range(kernel, site, scratch.fault_index, length_of(kernel, kernel.sites[site].memory, dispatch));
}

void print_line(const ir::Message& message, std::span<const std::uint64_t> operands) {
  const std::string line = ir::render(message, operands);
  std::fwrite(line.data(), 1, line.size(), stdout);
}

HostBackend::HostBackend(Properties properties) : properties_(std::move(properties)) {
  properties_.max_block_size = kernel_room::most_block_threads;
  properties_.max_shared_bytes = kernel_room::cpu_shared_bytes;
  properties_.max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX};
}

Backend::Allocated HostBackend::allocate(std::size_t bytes) {
  if (bytes >= least_mapped) return {base::map_pages(bytes), true};
  return {operator new(bytes, cache_line, std::nothrow), false};
}

void HostBackend::release(MemoryHandle memory, std::size_t bytes) noexcept {
  if (bytes >= least_mapped) return base::unmap_pages(static_cast<std::byte*>(memory), bytes);
  operator delete(memory, cache_line);
}

std::unique_ptr<Queue> HostBackend::new_queue() { return std::make_unique<HostQueue>(*this); }

}  // namespace anydev::runtime
