#pragma once

// What is behind the public handles. Streams, buffers and events each keep their device open.

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include <anydev/client.hpp>

#include "base/fork_locks.hpp"
#include "client/capture.hpp"
#include "client/memory_pool.hpp"
#include "client/program_table.hpp"
#include "runtime/backend.hpp"

namespace anydev::detail {

/// An open device: what its streams share.
class DeviceState {
 public:
  DeviceState(Device opened, std::unique_ptr<runtime::Backend> runtime);

  /// Throws `forked_after_init` in a child process, unless the device is the CPU.
  void require_usable() const;
  bool is_usable() const;

  StreamId add_queue(std::shared_ptr<runtime::Queue> queue);
  void remove_queue(StreamId stream);
  /// The queue of that stream if it still exists, or with `several_streams`, all of them.
  std::vector<std::shared_ptr<runtime::Queue>> queues(StreamId stream);
  /// Waits for those queues, and leaves their faults for their streams to throw.
  void drain(StreamId stream);

  const Device device;
  const std::unique_ptr<runtime::Backend> backend;
  ProgramTable programs;
  MemoryPool pool;

 private:
  std::uint32_t fork_generation_;
  base::AwaitedByFork<std::mutex> mutex_;
  std::map<StreamId, std::shared_ptr<runtime::Queue>> queues_;
  StreamId last_stream_ = several_streams;
};

class Stream {
 public:
  explicit Stream(std::shared_ptr<DeviceState> state, std::optional<NativeStream> foreign = {});
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  /// Waits for its work, so that memory which it used needs no more ordering.
  ~Stream();

  /// Throws in a GPU's forked child, and while a graph is being recorded.
  void require_queue() const {
    device->require_usable();
    if (Capture::of(*this) != nullptr) Capture::refuse();
  }

  runtime::Queue& queue() const {
    require_queue();
    return *queue_;
  }

  /// Calls the queue, and once more without the pool's cache if it runs out of memory.
  template <class Call, class... Argument>
  decltype(auto) ask(Call call, const Argument&... arguments) const {
    return device->pool.making_room([&] { return (queue().*call)(arguments...); });
  }

  /// Later work starts after all that is queued on that stream, or with `several_streams`, on any.
  void order_after(StreamId earlier) const;

  /// Where a buffer starts, for work on this stream. Throws if it is another client's.
  runtime::Address use(const Bytes& bytes) const;

  const std::shared_ptr<DeviceState> device;
  /// Another library's work is on it too.
  const bool is_foreign;

 private:
  std::shared_ptr<runtime::Queue> queue_;

 public:
  const StreamId id;
};

/// The memory behind buffers: a block of the pool, or someone else's.
class Allocation {
 public:
  Allocation(std::shared_ptr<DeviceState> state, std::size_t bytes, StreamId stream);
  Allocation(std::shared_ptr<DeviceState> state, NativeMemory foreign, std::shared_ptr<void> owner,
             const Stream& stream);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  bool is_foreign() const { return block.bytes == 0; }
  runtime::Address at(std::size_t offset) const { return {block.memory, foreign_offset_ + offset}; }
  void note_use(StreamId stream) {
    if (user_.load(std::memory_order_relaxed) != stream) user_.store(several_streams, std::memory_order_relaxed);
  }

  const std::shared_ptr<DeviceState> device;
  /// As it was taken. Foreign memory has no size here.
  const Block block;
  /// Until its first use, the stream that has an earlier buffer's work on this memory ahead of it; else `no_stream`.
  std::atomic<StreamId> inherited_work{no_stream};

 private:
  friend class Share;

  struct ForeignHolds {
    std::shared_ptr<void> owner;
    std::shared_ptr<void> by_runtime;
  };

  std::atomic<std::size_t> shares_{1};
  std::atomic<StreamId> user_;
  std::uint64_t foreign_offset_ = 0;
  /// The stream on which the owner keeps its own order, if any.
  StreamId owners_stream_ = no_stream;
  /// Outlives this if work on the memory may still be running.
  std::unique_ptr<ForeignHolds> foreign_holds_;
};

/// Of two buffers on one device.
bool may_overlap(const Bytes& a, const Bytes& b);

struct EventState {
  std::shared_ptr<DeviceState> device;
  std::unique_ptr<runtime::Marker> marker;
};

Client make_client(Device device, std::unique_ptr<runtime::Backend> backend);

}  // namespace anydev::detail
