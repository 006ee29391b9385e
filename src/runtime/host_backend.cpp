#include "runtime/host_backend.hpp"

#include <chrono>
#include <cstring>
#include <new>

#include "base/pages.hpp"

namespace anydev::runtime {
namespace {

constexpr std::align_val_t cache_line{64};
/// From this size, memory comes from the system: already zero, and on huge pages.
constexpr std::size_t least_mapped = std::size_t{2} << 20U;

class HostMarker final : public Marker {
 public:
  bool reached() override { return true; }
  void wait() override {}
  double seconds_since(Marker& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<HostMarker&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class HostQueue final : public Queue {
 public:
  explicit HostQueue(HostBackend& backend) : backend_(backend) {}

  void write(Address to, std::span<const std::byte> data) override { move(data.data(), host_pointer(to), data.size()); }
  void read(Address from, std::span<std::byte> data) override { move(host_pointer(from), data.data(), data.size()); }
  void copy(Address from, Address to, std::size_t bytes) override { move(host_pointer(from), host_pointer(to), bytes); }

  void clear(Address to, std::size_t bytes) override {
    backend_.in_pieces(
        bytes, [to](std::size_t first, std::size_t last) { std::memset(host_pointer(to) + first, 0, last - first); });
  }

  void launch(const Dispatch& dispatch) override {
    if (const std::optional<Error> fault = backend_.run(dispatch)) fault_.record(*fault);
  }

  std::unique_ptr<Marker> mark(bool) override { return std::make_unique<HostMarker>(); }
  void wait_for(Marker&) override {}
  void wait() override { fault_.throw_if_any(); }
  NativeStream native() override { return {}; }

 private:
  void move(const std::byte* from, std::byte* to, std::size_t bytes) {
    // Two adopted buffers can overlap without the client knowing.
    if (std::less()(from, to + bytes) && std::less<const std::byte*>()(to, from + bytes)) {
      std::memmove(to, from, bytes);
      return;
    }
    backend_.in_pieces(bytes, [from, to](std::size_t first, std::size_t last) {
      std::memcpy(to + first, from + first, last - first);
    });
  }

  HostBackend& backend_;
  PendingFault fault_;
};

}  // namespace

HostBackend::HostBackend(Properties properties) : properties_(std::move(properties)) {
  properties_.max_block_size = 1024;
  properties_.max_shared_bytes = 256 << 10;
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
