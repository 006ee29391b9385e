#include "runtime/host_backend.hpp"

#include <fmt/format.h>

#include <cstring>
#include <new>

#include "base/pages.hpp"

namespace anydev::runtime {
namespace {

constexpr std::align_val_t cache_line{64};
/// From this size, memory comes from the system: already zero, and on huge pages.
constexpr std::size_t least_mapped = std::size_t{2} << 20U;

}  // namespace

HostBackend::HostBackend(std::string name, std::string target, bool fused_multiply_add)
    : properties_{.name = std::move(name),
                  .target = std::move(target),
                  .max_block_size = 1024,
                  .max_shared_bytes = 256 << 10,
                  .max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX},
                  .fused_multiply_add = fused_multiply_add} {}

MemoryHandle HostBackend::allocate(std::size_t bytes, const void* initial) {
  void* memory = bytes >= least_mapped ? base::map_pages(bytes) : operator new(bytes, cache_line, std::nothrow);
  if (memory == nullptr) throw Error(Reason::out_of_memory, fmt::format("the system refused {} bytes", bytes));
  if (initial != nullptr) {
    write(memory, {static_cast<const std::byte*>(initial), bytes});
  } else if (bytes < least_mapped) {
    std::memset(memory, 0, bytes);
  }
  return memory;
}

void HostBackend::release(MemoryHandle memory, std::size_t bytes) noexcept {
  if (bytes >= least_mapped) return base::unmap_pages(static_cast<std::byte*>(memory), bytes);
  operator delete(memory, cache_line);
}

void HostBackend::write(MemoryHandle memory, std::span<const std::byte> data) {
  std::memcpy(memory, data.data(), data.size());
}

void HostBackend::read(MemoryHandle memory, std::span<std::byte> data) {
  std::memcpy(data.data(), memory, data.size());
}

}  // namespace anydev::runtime
