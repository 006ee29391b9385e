#include "runtime/cuda_like/queue.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>

#include "codegen/ptx_abi.hpp"
#include "runtime/cuda_like/program.hpp"
#include "runtime/fault.hpp"

namespace anydev::runtime::cuda_like {
namespace {

/// Transfers go through a ring of pinned slots, so that the host fills one while the card empties another.
constexpr std::size_t slot_bytes = 2 << 20;
constexpr std::size_t slot_count = 4;

class EventMarker final : public Marker {
 public:
  EventMarker(const Context& context, bool timed)
      : card_(context),
        event_(context.make("making an event", context.api.destroy_event, context.api.create_event,
                            timed ? 0U : driver::event_without_timing)) {}

  driver::Event event() const { return event_.get(); }
  void record(driver::Stream stream) { card_.call("recording an event", card_.api.record_event, event(), stream); }

  bool reached() override {
    const driver::Result result = card_.attempt(card_.api.query_event, event());
    if (result == driver::error_not_ready) return false;
    card_.check(result, "asking about an event");
    return true;
  }

  void wait() override { card_.call("waiting for an event", card_.api.wait_event, event()); }

  double seconds_since(Marker& earlier) override {
    float milliseconds = 0;
    card_.call("timing a kernel", card_.api.milliseconds_between, &milliseconds,
               static_cast<EventMarker&>(earlier).event(), event());
    return milliseconds / 1000.0;
  }

 private:
  const Context& card_;
  Context::Owned<driver::Event> event_;
};

class CapturedGraph final : public Recording {
 public:
  CapturedGraph(const Context& context, driver::Graph graph, driver::Stream stream)
      : card_(context),
        stream_(stream),
        graph_(context.make("making a graph", context.api.destroy_graph_exec, context.api.instantiate_graph, graph,
                            0ULL)) {}

  ~CapturedGraph() override {
    if (!card_.keeps_running_graphs()) card_.attempt(card_.api.wait_stream, stream_);
  }

  void replay() override { card_.call("replaying a graph", card_.api.launch_graph, graph_.get(), stream_); }

 private:
  const Context& card_;
  driver::Stream stream_;
  Context::Owned<driver::GraphExec> graph_;
};

class StreamQueue final : public Queue {
 public:
  StreamQueue(const Context& context, std::optional<driver::Stream> foreign)
      : card_(context),
        api_(context.api),
        fault_(pinned(sizeof(std::uint64_t))),
        own_stream_(foreign ? std::nullopt : std::optional(new_stream())),
        stream_(foreign ? *foreign : own_stream_->get()) {
    fault_code().store(0);
  }

  void write(Address to, std::span<const std::byte> data) override {
    const std::scoped_lock lock(staging_mutex_);
    for (std::size_t done = 0; done < data.size(); done += slot_bytes) {
      const std::size_t bytes = std::min(slot_bytes, data.size() - done);
      Slot& slot = next_slot();
      std::memcpy(slot.memory.get(), data.data() + done, bytes);
      card_.call("uploading", api_.write, device_pointer(to) + done, slot.memory.get(), bytes, stream_);
      hold_for_transfer(slot);
    }
  }

  void read(Address from, std::span<std::byte> data) override {
    const std::scoped_lock lock(staging_mutex_);
    const auto piece = [&](std::size_t number) {
      return data.subspan(number * slot_bytes, std::min(slot_bytes, data.size() - number * slot_bytes));
    };
    const std::size_t pieces = (data.size() + slot_bytes - 1) / slot_bytes;
    std::array<Slot*, slot_count> filling{};
    for (std::size_t asked = 0, arrived = 0; arrived < pieces; ++arrived) {
      for (; asked < std::min(pieces, arrived + slot_count); ++asked) {
        Slot& slot = *(filling.at(asked % slot_count) = &next_slot());
        card_.call("downloading", api_.read, slot.memory.get(), device_pointer(from) + asked * slot_bytes,
                   piece(asked).size(), stream_);
        hold_for_transfer(slot);
      }
      Slot& slot = *filling.at(arrived % slot_count);
      slot.in_use_until.wait();
      std::memcpy(piece(arrived).data(), slot.memory.get(), piece(arrived).size());
    }
  }

  void clear(Address to, std::size_t bytes) override {
    card_.call("clearing", api_.set_bytes, device_pointer(to), std::uint8_t{0}, bytes, stream_);
  }

  void copy(Address from, Address to, std::size_t bytes) override {
    card_.call("copying", api_.copy, device_pointer(to), device_pointer(from), bytes, stream_);
  }

  void launch(const Dispatch& dispatch) override { card_.check(launch_on(stream_, dispatch), "launching a kernel"); }

  std::unique_ptr<Recording> record(std::span<const Dispatch> dispatches) override {
    if (api_.instantiate_graph == nullptr) return nullptr;
    // On a stream of its own, so that other threads' work on this one is not captured.
    const Context::Owned<driver::Stream> capturing = new_stream();
    card_.call("recording a graph", api_.begin_capture, capturing.get(), driver::capture_relaxed);
    driver::Result launched = driver::success;
    for (std::size_t i = 0; i < dispatches.size() && launched == driver::success; ++i)
      launched = launch_on(capturing.get(), dispatches[i]);
    driver::Graph captured = nullptr;
    const driver::Result ended = card_.attempt(api_.end_capture, capturing.get(), &captured);
    const Context::Owned<driver::Graph> graph = card_.own(captured, api_.destroy_graph);
    card_.check(launched != driver::success ? launched : ended, "recording a graph");
    return std::make_unique<CapturedGraph>(card_, captured, stream_);
  }

  std::unique_ptr<Marker> mark(bool timed) override {
    auto marker = std::make_unique<EventMarker>(card_, timed);
    marker->record(stream_);
    return marker;
  }

  void wait_for(Marker& marker) override {
    card_.call("ordering two streams", api_.stream_wait_event, stream_, static_cast<EventMarker&>(marker).event(), 0U);
  }

  void drain() override { card_.call("waiting", api_.wait_stream, stream_); }

  void wait() override {
    drain();
    if (fault_code().load() == 0) return;
    if (const std::uint64_t program = fault_code().exchange(0))
      throw out_of_range(reinterpret_cast<const Program*>(program)->signature());
  }

  NativeStream native() override { return {card_.native(), stream_}; }

 private:
  struct Slot {
    Context::Owned<void*> memory;
    EventMarker in_use_until;
  };

  Context::Owned<driver::Stream> new_stream() const {
    return card_.make("making a stream", api_.destroy_stream, api_.create_stream,
                      unsigned{driver::stream_non_blocking});
  }

  /// The card sees it at the same address.
  Context::Owned<void*> pinned(std::size_t bytes) const {
    return card_.make("pinning memory", api_.release_pinned, api_.allocate_pinned, bytes,
                      unsigned{driver::host_memory_mapped});
  }

  /// The address of a program that faulted, which its kernel stores straight into the host's memory.
  std::atomic_ref<std::uint64_t> fault_code() const {
    return std::atomic_ref(*static_cast<std::uint64_t*>(fault_.get()));
  }

  /// Pinning is slow, so a slot is made only when its turn first comes.
  Slot& next_slot() {
    std::optional<Slot>& slot = slots_.at(turn_++ % slot_count);
    if (!slot) slot.emplace(Slot{pinned(slot_bytes), EventMarker(card_, false)});
    slot->in_use_until.wait();
    return *slot;
  }

  /// For the transfer that was just queued, which must not meet the slot's next use even if the event fails.
  void hold_for_transfer(Slot& slot) {
    try {
      slot.in_use_until.record(stream_);
    } catch (const Error&) {
      card_.attempt(api_.wait_stream, stream_);
      throw;
    }
  }

  driver::Result launch_on(driver::Stream stream, const Dispatch& dispatch) const {
    const auto& program = static_cast<const LoadedProgram&>(*dispatch.program);
    alignas(8) std::array<std::byte, sizeof(codegen::PtxHeader) + ir::most_buffers * sizeof(codegen::PtxBuffer) +
                                         ir::most_scalar_bytes>
        packed;
    std::byte* end = packed.data();
    const auto append = [&](const auto& field) {
      end = std::copy_n(reinterpret_cast<const std::byte*>(&field), sizeof(field), end);
    };
    append(codegen::PtxHeader{reinterpret_cast<std::uintptr_t>(fault_.get()),
                              reinterpret_cast<std::uintptr_t>(dispatch.program)});
    for (const Binding& buffer : dispatch.buffers)
      append(codegen::PtxBuffer{device_pointer(buffer.start), buffer.count});
    std::ranges::copy(dispatch.scalars, end);

    return card_.launch(
        {program.function, dispatch.blocks, program.threads, program.shared_bytes, stream, packed.data()});
  }

  const Context& card_;
  const driver::Api& api_;
  Context::Owned<void*> fault_;
  std::mutex staging_mutex_;
  std::array<std::optional<Slot>, slot_count> slots_;
  std::size_t turn_ = 0;
  std::optional<Context::Owned<driver::Stream>> own_stream_;
  driver::Stream stream_;
};

}  // namespace

std::unique_ptr<Queue> new_queue(const Context& context, std::optional<driver::Stream> foreign) {
  return std::make_unique<StreamQueue>(context, foreign);
}

}  // namespace anydev::runtime::cuda_like
