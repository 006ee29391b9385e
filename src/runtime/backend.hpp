#pragma once

// What a runtime implements. All that can be shared (tracing, argument checks, the memory pool, the kernel cache,
// graphs, profiling) is above it, in the client. Calls come from any thread, and report failure by throwing `Error`.
// A back end outlives its queues, programs, markers and memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <anydev/error.hpp>
#include <anydev/native.hpp>
#include <anydev/properties.hpp>

#include "ir/kernel.hpp"

namespace anydev::runtime {

/// A runtime's own name for a whole piece of device memory: what `NativeMemory::handle` documents.
using MemoryHandle = void*;

struct Address {
  MemoryHandle memory;
  /// In bytes, with no promise of alignment beyond an element's.
  std::uint64_t offset;

  Address operator+(std::size_t bytes) const { return {memory, offset + bytes}; }
  /// The address, where handles are addresses. Elsewhere it still has the offset's alignment, up to a handle's.
  std::uintptr_t linear() const { return reinterpret_cast<std::uintptr_t>(memory) + offset; }
};

/// A buffer argument. An empty one has no memory. Two may overlap.
struct Binding {
  Address start;
  std::uint64_t count;
};

/// A kernel made ready for one back end.
class Program {
 public:
  explicit Program(ir::Signature signature) : signature_(std::move(signature)) {}
  virtual ~Program() = default;

  const ir::Signature& signature() const { return signature_; }

 private:
  ir::Signature signature_;
};

struct Dispatch {
  const Program* program;
  /// Each at least 1, and within the device's `max_blocks`.
  std::array<std::uint32_t, 3> blocks;
  std::span<const Binding> buffers;
  std::span<const std::byte> scalars;
};

/// A point in a queue's work.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual bool reached() = 0;
  virtual void wait() = 0;
  /// By the device's clock. Both were made with `timed`, and have been reached.
  virtual double seconds_since(Marker& earlier) = 0;
};

/// Dispatches that a queue has made ready to run again.
class Recording {
 public:
  virtual ~Recording() = default;
  virtual void replay() = 0;
};

/// Work that takes effect in the order given. Sizes are not 0, and no span need outlive its call. A call that throws
/// `out_of_memory` can be made again.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual void write(Address to, std::span<const std::byte> data) = 0;
  /// Returns when the data has arrived.
  virtual void read(Address from, std::span<std::byte> data) = 0;
  virtual void clear(Address to, std::size_t bytes) = 0;
  /// The two do not overlap, but may be in one piece of memory.
  virtual void copy(Address from, Address to, std::size_t bytes) = 0;
  virtual void launch(const Dispatch& dispatch) = 0;
  /// Null if launching them one by one is as good. The result does not outlive the queue.
  virtual std::unique_ptr<Recording> record(std::span<const Dispatch> /*dispatches*/) { return nullptr; }

  /// Timed ones come in pairs, around a launch.
  virtual std::unique_ptr<Marker> mark(bool timed) = 0;
  /// Later work starts after a marker of this back end is reached.
  virtual void wait_for(Marker& marker) = 0;
  /// Returns when all work is done. Throws the first fault since the last call.
  virtual void wait() = 0;
  /// Returns when all work is done, and leaves any fault for `wait`.
  virtual void drain() { mark(false)->wait(); }

  virtual NativeStream native() = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Properties& properties() const = 0;
  /// Whether it runs `math` instructions. If not, kernels are traced with anydev's own code for them.
  virtual bool has_library_math() const { return false; }
  /// Whether it runs `scale` instructions.
  virtual bool scales_floats() const { return false; }
  /// Whether it runs `print` instructions. If not, kernels are traced without them.
  virtual bool can_print() const { return false; }
  /// Whether its memory handles are addresses. If not, two different ones never overlap.
  virtual bool has_addresses() const { return true; }
  /// Whether it has thrown `device_lost`, after which every call does.
  virtual bool is_lost() const { return false; }
  /// For a runtime that is trusted only after the self-test: the model of device, with the versions of its driver and
  /// its compiler. A pass holds for as long as these words stay the same.
  virtual std::string self_test_subject() const { return {}; }

  struct Allocated {
    /// Null if the device has no room.
    MemoryHandle memory;
    bool zeroed;
  };
  /// `bytes` is from 1 to the device's `max_buffer_bytes`.
  virtual Allocated allocate(std::size_t bytes) = 0;
  /// Queued work may still be using the memory.
  virtual void release(MemoryHandle memory, std::size_t bytes) noexcept = 0;
  /// Throws `invalid_argument` unless kernels can use this much of someone else's memory, in elements of this size.
  virtual void check_foreign(Address start, std::size_t bytes, std::size_t element_size) = 0;
  /// A hold on memory that passed that check, where the runtime counts references. It does not outlive the back end.
  virtual std::shared_ptr<void> hold_foreign(MemoryHandle /*memory*/) { return nullptr; }

  virtual std::unique_ptr<Queue> new_queue() = 0;
  /// One whose work goes to someone else's stream. This default is for a runtime that has only one.
  virtual std::unique_ptr<Queue> queue_on(NativeStream stream) {
    std::unique_ptr<Queue> queue = new_queue();
    if (stream.queue == nullptr || stream.queue == queue->native().queue) return queue;
    throw Error(Reason::invalid_argument, "the stream is not one of " + properties().name);
  }

  /// All that `generate` depends on, besides the kernel.
  virtual std::string code_kind() const { return properties().target; }
  /// The slow half of compiling, whose result the kernel cache keeps for the same IR and `code_kind`. Empty if
  /// there is nothing worth keeping. The kernel is in traced form, verified, and within `properties()`.
  virtual std::string generate(const ir::Kernel& kernel) = 0;
  virtual std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string& generated) = 0;
  /// The stages after tracing.
  virtual Listing list(const ir::Kernel& kernel) = 0;
};

}  // namespace anydev::runtime
