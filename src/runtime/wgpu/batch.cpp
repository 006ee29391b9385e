#include "runtime/wgpu/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/wgpu/application_buffers.hpp"

namespace anydev::runtime::wgpu {
namespace {

// A batch ends at any of these, so that the device gets work early and a display's watchdog sees it finish.
constexpr std::uint32_t most_commands = 64;
constexpr std::uint64_t most_threads = 1 << 24;
constexpr std::uint32_t most_stamps = 2 * most_commands;
constexpr std::size_t most_argument_bytes = 256 << 10;

// What the host may run ahead by.
constexpr std::uint64_t most_in_flight = 32;
constexpr std::uint64_t most_bytes_written = 64 << 20;

/// Keeps `state` alive for one callback.
template <class State>
void* lend(const std::shared_ptr<State>& state) {
  return new std::shared_ptr<State>(state);
}
template <class State>
std::shared_ptr<State> take_back(void* lent) {
  return *std::unique_ptr<std::shared_ptr<State>>(static_cast<std::shared_ptr<State>*>(lent));
}

std::size_t staging_size(std::size_t bytes) { return std::bit_ceil(std::max<std::size_t>(bytes, 64 << 10)); }

WGPUBuffer buffer_of(Address address) { return static_cast<WGPUBuffer>(address.memory); }

}  // namespace

Download::Download(const Context& context, Owned<WGPUBuffer> staging, std::size_t bytes)
    : wgpu_(context), buffer_(std::move(staging)), size_(bytes) {}

std::span<const std::byte> Download::bytes() {
  if (const auto held = wgpu_.lock(); !status_) {
    status_ = std::make_shared<Status>(pending);
    const auto note = [](WGPUMapAsyncStatus status, WGPUStringView, void* result, void*) {
      *take_back<Status>(result) = status;
    };
    // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the callback takes it back.
    wgpu_.call("downloading", [&] {
      wgpu_.api.map_buffer(buffer(), WGPUMapMode_Read, 0, size_,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, note, lend(status_), nullptr});
    });
    // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  }
  wgpu_.wait_until([&] { return *status_ != pending; });
  const auto held = wgpu_.lock();
  // Asking for the range of a buffer that is not mapped aborts, and a device that is destroyed unmaps them all.
  wgpu_.require_alive();
  if (*status_ != WGPUMapAsyncStatus_Success)
    throw Error(Reason::driver_error, fmt::format("{} failed while downloading", wgpu_.device().to_string()));
  if (data_ == nullptr) data_ = static_cast<const std::byte*>(wgpu_.api.mapped_range(buffer(), 0, size_));
  return {data_, size_};
}

Owned<WGPUBuffer> Download::take_staging() && {
  wgpu_.call("downloading", [&] { wgpu_.api.unmap_buffer(buffer()); });
  return std::move(buffer_);
}

Batch::Batch(const Context& context)
    : wgpu_(context),
      api_(context.api),
      arguments_buffer_(context.new_buffer(most_argument_bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {}

void Batch::begin_pass(const WGPUComputePassDescriptor* descriptor) {
  WGPUCommandEncoder commands = encoder();
  wgpu_.call_or_lose("queueing work",
                     [&] { pass_ = wgpu_.own(api_.begin_pass(commands, descriptor), api_.release_pass); });
}

void Batch::end_pass() {
  if (pass_) wgpu_.call_or_lose("queueing work", [&] { api_.end_pass(pass_.get()); });
  pass_.reset();
}

WGPUCommandEncoder Batch::encoder() {
  end_pass();
  if (encoder_) return encoder_.get();
  // Making one on a lost device would call the application's callback.
  wgpu_.require_alive();
  encoder_ = wgpu_.make("queueing work", api_.release_encoder, api_.create_encoder, {});
  return encoder_.get();
}

void Batch::submit_if_long() {
  // Stamps come in pairs, and a submission between two would be timed too. The application's next submission must
  // follow this work, and the application may destroy a buffer as soon as a call returns.
  if (stamps_ % 2 == 0 && (commands_ >= most_commands || threads_ >= most_threads || wgpu_.is_applications())) submit();
}

void Batch::write(Address to, std::span<const std::byte> data) {
  const auto held = wgpu_.lock();
  require_copyable(wgpu_, buffer_of(to), WGPUBufferUsage_CopyDst);
  // A write goes ahead of all commands that are not yet submitted.
  if (encoder_) submit();
  if (bytes_written_ >= most_bytes_written) wait(submit());
  bytes_written_ += data.size();
  wgpu_.call("uploading", [&] { api_.write(wgpu_.queue(), buffer_of(to), to.offset, data.data(), data.size()); });
  submit_if_long();
}

void Batch::clear(Address to, std::size_t bytes) {
  const auto held = wgpu_.lock();
  require_copyable(wgpu_, buffer_of(to), WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder commands = encoder();
  wgpu_.call_or_lose("clearing", [&] { api_.clear(commands, buffer_of(to), to.offset, bytes); });
  ++commands_;
  submit_if_long();
}

void Batch::copy(Address from, Address to, std::size_t bytes) {
  const auto held = wgpu_.lock();
  require_copyable(wgpu_, buffer_of(from), WGPUBufferUsage_CopySrc);
  require_copyable(wgpu_, buffer_of(to), WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder commands = encoder();
  wgpu_.call_or_lose("copying",
                     [&] { api_.copy(commands, buffer_of(from), from.offset, buffer_of(to), to.offset, bytes); });
  ++commands_;
  submit_if_long();
}

Download Batch::new_download(std::size_t bytes) {
  const auto held = wgpu_.lock();
  Owned<WGPUBuffer> staging = std::move(spare_staging_[staging_size(bytes)]);
  if (!staging) staging = wgpu_.new_buffer(staging_size(bytes), WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  return {wgpu_, std::move(staging), bytes};
}

void Batch::receive(Download download, std::size_t first, std::span<std::byte> data) {
  submit();
  const std::span<const std::byte> arrived = download.bytes();
  std::memcpy(data.data(), arrived.data() + first, data.size());
  const auto held = wgpu_.lock();
  spare_staging_[staging_size(arrived.size())] = std::move(download).take_staging();
}

Download Batch::download(Address from, std::size_t bytes) {
  Download arriving = new_download(bytes);
  copy(from, {arriving.buffer(), 0}, bytes);
  return arriving;
}

WGPUBindGroup Batch::group_for(const Job& job) {
  const auto found = std::ranges::find_if(groups_, [&](const Group& made) {
    return made.layout.get() == job.layout &&
           std::ranges::equal(made.buffers, job.buffers, {}, [](const auto& held) { return held.get(); });
  });
  if (found != groups_.end()) return found->group.get();

  Group made;
  std::vector<WGPUBindGroupEntry> entries{{nullptr, 0, arguments_buffer_.get(), 0, job.arguments.size(), {}, {}}};
  for (WGPUBuffer buffer : job.buffers) {
    entries.push_back(
        {nullptr, static_cast<std::uint32_t>(entries.size()), buffer, 0, wgpu_.bound_bytes(buffer), {}, {}});
    api_.hold_buffer(buffer);
    made.buffers.push_back(wgpu_.own(buffer, api_.release_buffer));
  }
  api_.hold_group_layout(job.layout);
  made.layout = wgpu_.own(job.layout, api_.release_group_layout);
  made.group = wgpu_.make("binding a kernel's buffers", api_.release_group, api_.create_group,
                          {nullptr, {}, job.layout, entries.size(), entries.data()});
  return groups_.emplace_back(std::move(made)).group.get();
}

void Batch::dispatch(const Job& job) {
  const auto held = wgpu_.lock();
  const std::size_t step = wgpu_.limits().minUniformBufferOffsetAlignment;
  const std::size_t room = (job.arguments.size() + step - 1) / step * step;
  if (arguments_.size() + room > most_argument_bytes) submit();

  WGPUBindGroup group = group_for(job);
  const auto offset = static_cast<std::uint32_t>(arguments_.size());
  if (!pass_) begin_pass(nullptr);
  arguments_.resize(arguments_.size() + room);
  std::ranges::copy(job.arguments, arguments_.end() - static_cast<std::ptrdiff_t>(room));

  wgpu_.call_or_lose("launching a kernel", [&] {
    api_.set_pipeline(pass_.get(), job.pipeline);
    api_.set_group(pass_.get(), 0, group, 1, &offset);
    api_.dispatch(pass_.get(), job.blocks[0], job.blocks[1], job.blocks[2]);
  });
  ++commands_;
  threads_ += std::uint64_t{job.blocks[0]} * job.blocks[1] * job.blocks[2] * job.block_size;
  submit_if_long();
}

Batch::Stamp Batch::stamp() {
  const auto held = wgpu_.lock();
  if (!wgpu_.has(WGPUFeatureName_TimestampQuery)) {
    throw Error(Reason::missing_feature, fmt::format("{} has no clock to time kernels by", wgpu_.device().to_string()),
                "time them on the host, between two waits");
  }
  constexpr std::size_t bytes = most_stamps * sizeof(std::uint64_t);
  if (!clock_) {
    clock_readings_ = wgpu_.new_buffer(bytes, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
    clock_ = wgpu_.make("timing a kernel", api_.release_queries, api_.create_queries,
                        {nullptr, {}, WGPUQueryType_Timestamp, most_stamps});
  }
  if (stamps_ == most_stamps) submit();
  if (!ticks_) ticks_ = std::make_shared<Download>(new_download(bytes));

  // An empty pass, since not every API can read its clock between passes.
  const WGPUPassTimestampWrites reading{nullptr, clock_.get(), WGPU_QUERY_SET_INDEX_UNDEFINED, stamps_};
  const WGPUComputePassDescriptor descriptor{nullptr, {}, &reading};
  begin_pass(&descriptor);
  end_pass();
  Stamp made{ticks_, stamps_++};
  submit_if_long();
  return made;
}

std::uint64_t Batch::last_submission() const {
  const auto held = wgpu_.lock();
  return submitted_ + (encoder_ || bytes_written_ != 0 ? 1 : 0);
}

std::uint64_t Batch::submit() {
  const auto held = wgpu_.lock();
  if (last_submission() == submitted_) return submitted_;
  WGPUCommandEncoder last = encoder();
  auto commands = wgpu_.own(WGPUCommandBuffer{}, api_.release_commands);
  // Submitting aborts if the commands failed, or if the device is lost. Finishing reports both.
  wgpu_.call_or_lose("submitting work", [&] {
    if (stamps_ != 0) {
      api_.resolve_queries(last, clock_.get(), 0, stamps_, clock_readings_.get(), 0);
      api_.copy(last, clock_readings_.get(), 0, ticks_->buffer(), 0, stamps_ * sizeof(std::uint64_t));
    }
    if (!arguments_.empty())
      api_.write(wgpu_.queue(), arguments_buffer_.get(), 0, arguments_.data(), arguments_.size());
    commands.reset(api_.finish(last, nullptr));
  });
  encoder_.reset();
  groups_.clear();
  WGPUCommandBuffer only = commands.get();
  api_.submit(wgpu_.queue(), 1, &only);
  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the callback takes it back.
  api_.when_done(wgpu_.queue(), {nullptr, WGPUCallbackMode_AllowSpontaneous,
                                 [](WGPUQueueWorkDoneStatus, WGPUStringView, void* completed, void*) {
                                   ++*take_back<Count>(completed);
                                 },
                                 lend(completed_), nullptr});
  arguments_.clear();
  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
  ticks_.reset();
  stamps_ = commands_ = 0;
  threads_ = bytes_written_ = 0;
  if (++submitted_ > *completed_ + most_in_flight) wait(submitted_ - most_in_flight);
  return submitted_;
}

bool Batch::is_done(std::uint64_t submission) {
  const auto held = wgpu_.lock();
  if (submission > submitted_) submit();
  return wgpu_.poll([&] { return *completed_ >= submission; });
}

void Batch::wait(std::uint64_t submission) {
  if (!is_done(submission)) wgpu_.wait_until([&] { return *completed_ >= submission; });
}

}  // namespace anydev::runtime::wgpu
