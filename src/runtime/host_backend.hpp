#pragma once

#include <functional>
#include <optional>

#include "runtime/backend.hpp"
#include "runtime/fault.hpp"

namespace anydev::runtime {

inline std::byte* host_pointer(Address address) { return static_cast<std::byte*>(address.memory) + address.offset; }

/// The common part of back ends whose memory is the host's, and whose work is done when the call returns.
class HostBackend : public Backend {
 public:
  const Properties& properties() const final { return properties_; }

  /// Aligned to 64 bytes.
  Allocated allocate(std::size_t bytes) final;
  void release(MemoryHandle memory, std::size_t bytes) noexcept final;
  void check_foreign(Address, std::size_t, std::size_t) final {}
  std::unique_ptr<Queue> new_queue() override;

  /// Runs a kernel, and gives its first fault.
  virtual std::optional<Error> run(const Dispatch& dispatch) = 0;
  /// Calls `work(first, last)` for ranges that cover a copy of this size.
  virtual void in_pieces(std::size_t bytes, const std::function<void(std::size_t, std::size_t)>& work) {
    work(0, bytes);
  }

 protected:
  /// The limits on blocks and grids are filled in here.
  explicit HostBackend(Properties properties);

 private:
  Properties properties_;
};

}  // namespace anydev::runtime
