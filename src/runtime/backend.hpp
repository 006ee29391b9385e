#pragma once

// What a runtime implements. All that can be shared (tracing, argument checks, the table of compiled kernels) is above
// it, in the client. Calls come from any thread, take effect in order, and report failure by throwing `Error`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <anydev/properties.hpp>

#include "ir/kernel.hpp"

namespace anydev::runtime {

/// A runtime's own name for a piece of device memory.
using MemoryHandle = void*;

/// A buffer argument. An empty one has no memory.
struct Binding {
  MemoryHandle memory;
  std::uint64_t count;
};

struct Dispatch {
  /// Each at least 1, and within the device's `max_blocks`.
  std::array<std::uint32_t, 3> blocks;
  std::span<const Binding> buffers;
  std::span<const std::byte> scalars;
};

/// A kernel made ready for one back end. It lives as long as that does.
class Program {
 public:
  explicit Program(ir::Signature signature) : signature_(std::move(signature)) {}
  virtual ~Program() = default;

  const ir::Signature& signature() const { return signature_; }

 private:
  ir::Signature signature_;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Properties& properties() const = 0;
  /// Whether it runs `math` instructions. If not, kernels are traced with anydev's own code for them.
  virtual bool has_library_math() const { return false; }

  /// `bytes` is not 0. The memory is a copy of `initial`, or zeros if that is null.
  virtual MemoryHandle allocate(std::size_t bytes, const void* initial) = 0;
  /// Work given before may still be using the memory.
  virtual void release(MemoryHandle memory, std::size_t bytes) noexcept = 0;
  /// When these return, the host's memory is no longer in use.
  virtual void write(MemoryHandle memory, std::span<const std::byte> data) = 0;
  virtual void read(MemoryHandle memory, std::span<std::byte> data) = 0;

  /// The kernel is in traced form, verified, and within `properties()`.
  virtual std::unique_ptr<Program> compile(const ir::Kernel& kernel) = 0;
  /// Fills in the stages after tracing.
  virtual void list(const ir::Kernel& kernel, Listing& listing) = 0;

  /// The dispatch's spans need not outlive the call.
  virtual void launch(const Program& program, const Dispatch& dispatch) = 0;
  /// Returns when all work is done. Throws the first fault since the last call.
  virtual void wait() = 0;
};

}  // namespace anydev::runtime
