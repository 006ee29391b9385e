#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "codegen/cpu_abi.hpp"
#include "runtime/backend.hpp"
#include "runtime/fault.hpp"

namespace anydev::runtime {

inline std::byte* host_pointer(Address address) { return static_cast<std::byte*>(address.memory) + address.offset; }

/// The common part of back ends whose memory is the host's, and whose work is done when the call returns.
class HostBackend : public Backend {
 public:
  const Properties& properties() const final { return properties_; }
  bool can_print() const final { return true; }

  /// Aligned to 64 bytes.
  Allocated allocate(std::size_t bytes) override;
  void release(MemoryHandle memory, std::size_t bytes) noexcept override;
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

class HostMarker : public Marker {
 public:
  bool reached() override { return true; }
  void wait() override {}
  double seconds_since(Marker& earlier) final;

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class HostQueue : public Queue {
 public:
  explicit HostQueue(HostBackend& backend) : backend_(backend) {}

  void write(Address to, std::span<const std::byte> data) override { move(data.data(), host_pointer(to), data.size()); }
  void read(Address from, std::span<std::byte> data) override { move(host_pointer(from), data.data(), data.size()); }
  void clear(Address to, std::size_t bytes) override;
  void copy(Address from, Address to, std::size_t bytes) override { move(host_pointer(from), host_pointer(to), bytes); }
  void launch(const Dispatch& dispatch) override { record_fault(backend_.run(dispatch)); }
  std::unique_ptr<Marker> mark(bool) override { return std::make_unique<HostMarker>(); }
  void wait_for(Marker&) override {}
  void wait() override { fault_.throw_if_any(); }
  NativeStream native() final { return {}; }

 protected:
  void record_fault(const std::optional<Error>& fault);

 private:
  void move(const std::byte* from, std::byte* to, std::size_t bytes);

  HostBackend& backend_;
  PendingFault fault_;
};

/// The fault that generated code left in its scratch memory, if any.
std::optional<Error> fault_in(const codegen::CpuScratchHeader& scratch, const Dispatch& dispatch);

/// What one thread's `print` does.
void print_line(const ir::Message& message, std::span<const std::uint64_t> operands);

}  // namespace anydev::runtime
