#pragma once

#include "runtime/backend.hpp"
#include "runtime/fault.hpp"

namespace anydev::runtime {

/// The common part of back ends whose memory is the host's, and whose launches are done when they return.
/// A `MemoryHandle` is the memory's address, aligned to 64 bytes.
class HostBackend : public Backend {
 public:
  const Properties& properties() const final { return properties_; }

  MemoryHandle allocate(std::size_t bytes, const void* initial) final;
  void release(MemoryHandle memory, std::size_t bytes) noexcept final;
  void write(MemoryHandle memory, std::span<const std::byte> data) override;
  void read(MemoryHandle memory, std::span<std::byte> data) override;
  void wait() final { fault_.throw_if_any(); }

 protected:
  HostBackend(std::string name, std::string target, bool fused_multiply_add);

  void record(const Error& fault) { fault_.record(fault); }

 private:
  Properties properties_;
  PendingFault fault_;
};

}  // namespace anydev::runtime
