#include "runtime/check/backend.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/fork_locks.hpp"
#include "runtime/check/interpreter.hpp"
#include "runtime/host_backend.hpp"

namespace anydev::runtime::check {
namespace {

struct InterpretedProgram : Program {
  explicit InterpretedProgram(const ir::Kernel& traced) : Program(traced), kernel(traced) {}
  ir::Kernel kernel;
};

class InterpreterBackend : public HostBackend {
 public:
  /// With `as_on_cuda`, kernels take the forms that they have there.
  InterpreterBackend(const char* name, bool as_on_cuda)
      : HostBackend({.name = name,
                     .target = name,
                     .max_buffer_bytes = PTRDIFF_MAX,
                     .fused_multiply_add = true,
                     .processors = as_on_cuda ? 1U : 0U,
                     .wide_access_bytes = as_on_cuda ? 16U : 0U,
                     .matrix_f16 = as_on_cuda,
                     .matrix_bf16 = as_on_cuda,
                     .matrix_groups = as_on_cuda,
                     .background_copies = as_on_cuda}) {}

  bool has_library_math() const final { return true; }
  std::string generate(const ir::Kernel&) final { return {}; }
  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string&) final {
    return std::make_unique<InterpretedProgram>(kernel);
  }
  Listing list(const ir::Kernel&) final { return {}; }
  std::optional<Error> run(const Dispatch& dispatch) final { return run_alone(dispatch, false).fault; }

  Outcome run_alone(const Dispatch& dispatch, bool find_races) {
    // The interpreter's atomics are plain updates, so launches from two threads must not overlap.
    const std::scoped_lock lock(mutex_);
    return interpret(static_cast<const InterpretedProgram*>(dispatch.program)->kernel, dispatch, find_races);
  }

 private:
  base::FreeAfterFork mutex_;
};

/// Learning that it is reached is as good as waiting for it.
class OrderedMarker final : public HostMarker {
 public:
  OrderedMarker(StreamOrder& order, StreamOrder::Stream stream) : clock(order.mark(stream)), order_(order) {}

  bool reached() override {
    wait();
    return true;
  }
  void wait() override { order_.host_waits(clock); }

  const StreamOrder::Clock clock;

 private:
  StreamOrder& order_;
};

class OrderedQueue final : public HostQueue {
 public:
  OrderedQueue(InterpreterBackend& backend, StreamOrder& order)
      : HostQueue(backend), interpreter_(backend), order_(order), stream_(order.add_stream()) {}

  void write(Address to, std::span<const std::byte> data) override {
    note("an upload", {footprint(to, data.size(), Touch::write)});
    HostQueue::write(to, data);
  }

  void read(Address from, std::span<std::byte> data) override {
    note("a download", {footprint(from, data.size(), Touch::read)});
    wait();
    HostQueue::read(from, data);
  }

  void clear(Address to, std::size_t bytes) override {
    note("a fill", {footprint(to, bytes, Touch::write)});
    HostQueue::clear(to, bytes);
  }

  void copy(Address from, Address to, std::size_t bytes) override {
    note("a copy", {footprint(from, bytes, Touch::read), footprint(to, bytes, Touch::write)});
    HostQueue::copy(from, to, bytes);
  }

  void launch(const Dispatch& dispatch) override {
    const Outcome outcome = interpreter_.run_alone(dispatch, true);
    note(fmt::format("kernel {:?}", dispatch.program->signature().name), outcome.footprints);
    record_fault(outcome.fault);
  }

  std::unique_ptr<Marker> mark(bool) override { return std::make_unique<OrderedMarker>(order_, stream_); }
  void wait_for(Marker& marker) override { order_.stream_waits(stream_, static_cast<OrderedMarker&>(marker).clock); }

  void wait() override {
    order_.host_waits(order_.mark(stream_));
    HostQueue::wait();
  }

 private:
  static Footprint footprint(Address start, std::size_t bytes, Touch touch) {
    return {host_pointer(start), host_pointer(start) + bytes, touch};
  }
  void note(const std::string& what, const std::vector<Footprint>& footprints) {
    record_fault(order_.submit(stream_, what, footprints));
  }

  InterpreterBackend& interpreter_;
  StreamOrder& order_;
  StreamOrder::Stream stream_;
};

class CheckerBackend final : public InterpreterBackend {
 public:
  CheckerBackend() : InterpreterBackend("checker", true) {}

  std::unique_ptr<Queue> new_queue() override { return std::make_unique<OrderedQueue>(*this, order_); }

  void release(MemoryHandle memory, std::size_t bytes) noexcept override {
    order_.forget(host_pointer({memory, 0}), host_pointer({memory, bytes}));
    HostBackend::release(memory, bytes);
  }

 private:
  StreamOrder order_;
};

}  // namespace

std::unique_ptr<Backend> open_interpreter() { return std::make_unique<InterpreterBackend>("interpreter", false); }
std::unique_ptr<Backend> open_checker() { return std::make_unique<CheckerBackend>(); }

}  // namespace anydev::runtime::check
