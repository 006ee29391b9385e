#include "runtime/wgpu/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "runtime/fault.hpp"

namespace anydev::runtime::wgpu {
namespace {

using codegen::source::WgslFault;

/// The most that goes through one staging buffer.
constexpr std::size_t piece_bytes = 16 << 20;

/// Calls `on_words(first, bytes)` for the whole words in a range, and `on_bytes` for its ragged ends. `first` counts
/// from the range's start.
void split_at_words(Address start, std::size_t bytes, auto on_words, auto on_bytes) {
  const std::size_t head = std::min<std::size_t>(bytes, (0 - start.offset) % 4);
  const std::size_t middle = (bytes - head) / 4 * 4;
  if (middle != 0) on_words(head, middle);
  if (head != 0) on_bytes(0, head);
  if (head + middle != bytes) on_bytes(head + middle, bytes - head - middle);
}

class WgpuMarker final : public Marker {
 public:
  WgpuMarker(const Context& context, Batch& batch, bool timed)
      : wgpu_(context),
        batch_(batch),
        stamp_(timed ? batch.stamp() : Batch::Stamp{}),
        submission_(timed ? batch.last_submission() : batch.submit()) {}

  bool reached() override { return batch_.is_done(submission_); }
  void wait() override { batch_.wait(submission_); }

  double seconds_since(Marker& earlier) override {
    const auto elapsed = static_cast<std::int64_t>(ticks() - static_cast<WgpuMarker&>(earlier).ticks());
    const auto held = wgpu_.lock();
    return static_cast<double>(std::max<std::int64_t>(elapsed, 0)) * wgpu_.api.tick_nanoseconds(wgpu_.queue()) / 1e9;
  }

 private:
  std::uint64_t ticks() {
    wait();
    std::uint64_t reading = 0;
    std::memcpy(&reading, stamp_.ticks->bytes().data() + stamp_.index * sizeof(reading), sizeof(reading));
    return reading;
  }

  const Context& wgpu_;
  Batch& batch_;
  Batch::Stamp stamp_;
  std::uint64_t submission_;
};

class WgpuQueue final : public Queue {
 public:
  WgpuQueue(const Context& context, Batch& batch, OwnKernels& kernels)
      : wgpu_(context),
        batch_(batch),
        kernels_(kernels),
        report_(context.new_buffer(sizeof(WgslFault), kernel_memory)) {}

  void write(Address to, std::span<const std::byte> data) override {
    split_at_words(
        to, data.size(),
        [&](std::size_t first, std::size_t bytes) {
          for (std::size_t done = 0; done < bytes; done += piece_bytes)
            batch_.write(to + (first + done), data.subspan(first + done, std::min(piece_bytes, bytes - done)));
        },
        [&](std::size_t first, std::size_t bytes) { kernels_.write_bytes(to + first, data.subspan(first, bytes)); });
  }

  void read(Address from, std::span<std::byte> data) override {
    const std::size_t skipped = from.offset % 4;
    for (std::size_t done = 0; done < data.size(); done += piece_bytes) {
      const std::size_t bytes = std::min(piece_bytes, data.size() - done);
      Download words = batch_.download({from.memory, from.offset - skipped + done}, (skipped + bytes + 3) / 4 * 4);
      batch_.receive(std::move(words), skipped, data.subspan(done, bytes));
    }
  }

  void clear(Address to, std::size_t size) override {
    constexpr std::array<std::byte, 4> zeros{};
    split_at_words(
        to, size, [&](std::size_t first, std::size_t bytes) { batch_.clear(to + first, bytes); },
        [&](std::size_t first, std::size_t bytes) { kernels_.write_bytes(to + first, std::span(zeros).first(bytes)); });
  }

  void copy(Address from, Address to, std::size_t size) override {
    if (from.offset % 4 != to.offset % 4) return kernels_.copy_bytes(from, to, size);
    split_at_words(
        to, size,
        [&](std::size_t first, std::size_t bytes) {
          from.memory == to.memory ? kernels_.copy_words(from + first, to + first, bytes)
                                   : batch_.copy(from + first, to + first, bytes);
        },
        [&](std::size_t first, std::size_t bytes) { kernels_.copy_bytes(from + first, to + first, bytes); });
  }

  void launch(const Dispatch& dispatch) override {
    const auto held = wgpu_.lock();
    ++launches_;
    static_cast<const WgpuProgram&>(*dispatch.program).launch(batch_, dispatch, report_.get());
  }

  std::unique_ptr<Marker> mark(bool timed) override { return std::make_unique<WgpuMarker>(wgpu_, batch_, timed); }

  /// All streams' work runs in the order of the calls.
  void wait_for(Marker&) override {}

  void wait() override {
    // One at a time, so that no thread returns while another is still fetching the fault.
    const std::scoped_lock waiting(wait_mutex_);
    const WgslFault fault = take_fault();
    if (fault.kind == WgslFault::none) return;
    const ir::Signature& kernel = reinterpret_cast<const Program*>(fault.code)->signature();
    if (fault.kind == WgslFault::out_of_range) throw out_of_range(kernel);
    throw Error(Reason::kernel_fault,
                fmt::format("the driver of {} cut the loops of kernel {:?} short, so its results are wrong",
                            wgpu_.device().to_string(), kernel.name),
                "keep each thread to fewer than 65,535 turns in all, or run it on the device \"cpu\"");
  }

  NativeStream native() override {
    batch_.submit();
    return {wgpu_.native(), wgpu_.queue()};
  }

 private:
  /// Waits for all work. A fault stays on the device until it has arrived, so a wait that fails does not lose it.
  WgslFault take_fault() {
    WgslFault fault{};
    const std::uint64_t launches = launches_;
    if (launches == launches_reported_) {
      batch_.wait(batch_.submit());
      return fault;
    }
    Download report = batch_.download({report_.get(), 0}, sizeof(fault));
    batch_.wait(batch_.submit());
    batch_.receive(std::move(report), 0, std::as_writable_bytes(std::span(&fault, 1)));
    if (fault.kind != WgslFault::none) batch_.clear({report_.get(), 0}, sizeof(fault));
    launches_reported_ = launches;
    return fault;
  }

  const Context& wgpu_;
  Batch& batch_;
  OwnKernels& kernels_;
  Owned<WGPUBuffer> report_;
  std::atomic<std::uint64_t> launches_{0};
  std::mutex wait_mutex_;
  std::uint64_t launches_reported_ = 0;
};

}  // namespace

std::unique_ptr<Queue> new_queue(const Context& context, Batch& batch, OwnKernels& kernels) {
  return std::make_unique<WgpuQueue>(context, batch, kernels);
}

}  // namespace anydev::runtime::wgpu
