#include "client/state.hpp"

#include <fmt/format.h>

#include <tuple>

#include "base/fork.hpp"
#include "base/log.hpp"

namespace anydev::detail {
namespace {

/// For destructors, which have no one to report to.
bool succeeds(auto work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    base::log(error.what());
    return false;
  }
}

}  // namespace

DeviceState::DeviceState(Device opened, std::unique_ptr<runtime::Backend> runtime)
    : device(opened),
      backend(std::move(runtime)),
      programs(*backend),
      pool(*backend, opened.is_cpu()),
      fork_generation_(base::fork_generation()) {}

bool DeviceState::is_usable() const { return device.is_cpu() || fork_generation_ == base::fork_generation(); }

void DeviceState::require_usable() const {
  if (is_usable()) return;
  throw Error(Reason::forked_after_init,
              fmt::format("the client of {} was opened before this process was forked", device.to_string()),
              "fork before opening a GPU, or start the child with exec or spawn");
}

StreamId DeviceState::add_queue(std::shared_ptr<runtime::Queue> queue) {
  const std::scoped_lock lock(*mutex_);
  queues_.emplace(++last_stream_, std::move(queue));
  return last_stream_;
}

void DeviceState::remove_queue(StreamId stream) {
  const std::scoped_lock lock(*mutex_);
  queues_.erase(stream);
}

std::vector<std::shared_ptr<runtime::Queue>> DeviceState::queues(StreamId stream) {
  require_usable();
  const std::scoped_lock lock(*mutex_);
  std::vector<std::shared_ptr<runtime::Queue>> found;
  const auto [first, end] =
      stream == several_streams ? std::pair(queues_.begin(), queues_.end()) : queues_.equal_range(stream);
  for (auto at = first; at != end; ++at) found.push_back(at->second);
  return found;
}

void DeviceState::drain(StreamId stream) {
  for (const auto& queue : queues(stream)) queue->drain();
}

Stream::Stream(std::shared_ptr<DeviceState> state, std::optional<NativeStream> foreign)
    : device(std::move(state)),
      is_foreign(foreign && (device->device.is_cuda() || device->device.is_hip())),
      queue_(device->pool.making_room(
          [&] { return foreign ? device->backend->queue_on(*foreign) : device->backend->new_queue(); })),
      id(device->add_queue(queue_)) {}

Stream::~Stream() {
  // In a forked child the driver must not be called at all, so the queue stays in the device's list.
  if (!device->is_usable()) return;
  succeeds([&] { queue_->wait(); });
  device->remove_queue(id);
}

void Stream::order_after(StreamId earlier) const {
  if (earlier == id) return;
  for (const auto& other : device->queues(earlier)) {
    if (other != queue_) queue_->wait_for(*other->mark(false));
  }
}

runtime::Address Stream::use(const Bytes& bytes) const {
  if (bytes.allocation == nullptr) return {};
  if (bytes.allocation->device != device) {
    throw Error(Reason::invalid_argument,
                fmt::format("a buffer of another client, on {}, is used on {}",
                            bytes.allocation->device->device.to_string(), device->device.to_string()),
                "copy it to a buffer of this client");
  }
  // The caller knows of no work on a new buffer, so cannot be asked to order this.
  if (const StreamId earlier = bytes.allocation->inherited_work; earlier != no_stream) {
    order_after(earlier);
    bytes.allocation->inherited_work = no_stream;
  }
  bytes.allocation->note_use(id);
  return bytes.size == 0 ? runtime::Address{} : bytes.allocation->at(bytes.offset);
}

Allocation::Allocation(std::shared_ptr<DeviceState> state, std::size_t bytes, StreamId stream)
    : device(std::move(state)), block(device->pool.take(bytes, stream)), user_(stream) {}

Allocation::Allocation(std::shared_ptr<DeviceState> state, NativeMemory foreign, std::shared_ptr<void> owner,
                       const Stream& stream)
    : device(std::move(state)),
      block{foreign.handle, 0, stream.id},
      user_(stream.id),
      foreign_offset_(foreign.offset),
      owners_stream_(stream.is_foreign ? stream.id : no_stream),
      foreign_holds_(new ForeignHolds{std::move(owner), device->backend->hold_foreign(foreign.handle)}) {}

Allocation::~Allocation() {
  if (!device->is_usable()) return;
  if (!is_foreign()) {
    device->pool.give_back({block.memory, block.bytes, user_});
    return;
  }
  if (user_ == owners_stream_) return;
  // A lost device runs nothing more. On any other, a leak is better than freeing memory under a kernel.
  if (!succeeds([&] { device->drain(user_); }) && !device->backend->is_lost()) std::ignore = foreign_holds_.release();
}

Share::Share(std::unique_ptr<Allocation> made) noexcept : allocation_(made.release()) {}

Share::Share(Allocation* shared) noexcept : allocation_(shared) {
  if (shared != nullptr) shared->shares_.fetch_add(1, std::memory_order_relaxed);
}

void Share::drop() noexcept {
  // No one can be copying the only share.
  std::atomic<std::size_t>& shares = allocation_->shares_;
  if (shares.load(std::memory_order_acquire) == 1 || shares.fetch_sub(1) == 1) delete allocation_;
}

Client make_client(Device device, std::unique_ptr<runtime::Backend> backend) {
  return Client(std::make_shared<Stream>(std::make_shared<DeviceState>(device, std::move(backend))));
}

}  // namespace anydev::detail
