// Queues, command buffers and encoders. Work runs as late as it may: when it is waited for, or much asked about.

#include <xmmintrin.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <vector>

#include "simulator/drivers/metal/objects.hpp"

namespace simulated::metal {
namespace {

struct Size {
  UInteger width, height, depth;
};
struct Range {
  UInteger location, length;
};

enum Status : UInteger { not_enqueued = 0, committed = 2, completed = 4, failed = 5 };

/// The committed command buffers that have not run, oldest first.
auto& waiting = *new std::deque<Strong>;
double gpu_clock = 100;

void run_oldest();
template <class Kind>
Object* start_encoder(Object* commands);
struct BlitEncoder;
struct ComputeEncoder;

struct CommandBuffer final : Body {
  static constexpr const char* kind = "MTLCommandBuffer";
  explicit CommandBuffer(Object* maker) : queue(hold(maker)) {
    on("blitCommandEncoder", [] { return start_encoder<BlitEncoder>(self()); });
    on("computeCommandEncoder", [] { return start_encoder<ComputeEncoder>(self()); });
    on("commit", [this] {
      require_open();
      status = committed;
      waiting.push_back(hold(self()));
    });
    on("waitUntilCompleted", [this] {
      require(status != not_enqueued, "it would wait for ever, as it is not committed");
      while (status == committed) run_oldest();
    });
    on("status", [this] {
      if (status == committed && ++questions >= 1000) run_oldest();
      return status;
    });
    on("error", [this] { return status == failed ? new_error(error) : nullptr; });
    on("GPUStartTime", [this] { return start_time; });
    on("GPUEndTime", [this] { return end_time; });
  }

  void require_open() const { require(status == not_enqueued && !is_encoding, "it is committed, or has an encoder"); }

  /// A command takes a millisecond, after a second of rest before the first.
  void run() {
    start_time = gpu_clock += 1;
    end_time = gpu_clock += 1e-3 * static_cast<double>(commands.size());
    if (activity().runs_before_gpu_error == 0) {
      error = std::exchange(activity().gpu_error, "");
    } else {
      --activity().runs_before_gpu_error;
    }
    try {
      for (std::size_t i = 0; i < commands.size() && error.empty(); ++i) commands[i]();
    } catch (const std::runtime_error& failure) {
      error = failure.what();
    }
    status = error.empty() ? completed : failed;
  }

  Strong queue;
  /// Each keeps what it uses alive.
  std::vector<std::function<void()>> commands;
  Status status = not_enqueued;
  bool is_encoding = false;
  int questions = 0;
  std::string error;
  double start_time = 0;
  double end_time = 0;
};

void run_oldest() {
  as<CommandBuffer>(waiting.front().get()).run();
  waiting.pop_front();
}

class Encoder : public Body {
 public:
  explicit Encoder(Object* commands) : commands_(hold(commands)) {
    on("endEncoding", [this] {
      open_buffer().is_encoding = false;
      commands_.reset();
    });
  }
  ~Encoder() override {
    if (commands_) activity().misuses.emplace_back("an encoder was released before endEncoding");
  }

 protected:
  CommandBuffer& open_buffer() const {
    require(commands_ != nullptr, "the encoder has ended");
    return as<CommandBuffer>(commands_.get());
  }

 private:
  Strong commands_;
};

std::byte* whole_words(Object* buffer, UInteger offset, UInteger size) {
  const std::span bytes = as<Buffer>(buffer).bytes;
  require(size != 0 && size <= bytes.size() && offset <= bytes.size() - size, "the range is empty, or out of bounds");
  require(offset % 4 == 0 && size % 4 == 0, "an offset or a size is not a multiple of 4");
  return bytes.data() + offset;
}

struct BlitEncoder final : Encoder {
  static constexpr const char* kind = "MTLBlitCommandEncoder";
  explicit BlitEncoder(Object* commands) : Encoder(commands) {
    on("fillBuffer:range:value:", [this](Object* buffer, Range range, std::uint8_t value) {
      std::byte* to = whole_words(buffer, range.location, range.length);
      open_buffer().commands.emplace_back([=, held = hold(buffer)] { std::memset(to, value, range.length); });
    });
    on("copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:",
       [this](Object* source, UInteger source_offset, Object* target, UInteger target_offset, UInteger size) {
         const std::byte* from = whole_words(source, source_offset, size);
         std::byte* to = whole_words(target, target_offset, size);
         require(from + size <= to || to + size <= from, "the two ranges overlap");
         open_buffer().commands.emplace_back(
             [=, held = std::pair(hold(source), hold(target))] { std::memcpy(to, from, size); });
       });
  }
};

/// While it lives, the host's floats lose their subnormals as an Apple GPU's do.
class Flushing {
 public:
  explicit Flushing(bool is_on) { _mm_setcsr(saved_ | (is_on ? 0x8040U : 0U)); }
  Flushing(const Flushing&) = delete;
  Flushing& operator=(const Flushing&) = delete;
  ~Flushing() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

struct ComputeEncoder final : Encoder {
  static constexpr const char* kind = "MTLComputeCommandEncoder";

  struct Bound {
    std::byte* start = nullptr;
    std::shared_ptr<void> owner;
  };
  struct State {
    Strong pipeline;
    std::array<Bound, 31> table;
    std::optional<UInteger> shared_bytes;
  };

  explicit ComputeEncoder(Object* commands) : Encoder(commands) {
    on("setComputePipelineState:", [this](Object* pipeline) {
      as<Pipeline>(pipeline);
      state.pipeline = hold(pipeline);
    });
    on("setBytes:length:atIndex:", [this](const std::byte* bytes, UInteger length, UInteger index) {
      require(length <= 4096, "it is given more than 4 KiB");
      const auto copy = std::make_shared<std::vector<std::byte>>(bytes, bytes + length);
      bind(index, {copy->data(), copy});
    });
    on("setBuffer:offset:atIndex:", [this](Object* buffer, UInteger offset, UInteger index) {
      const std::span bytes = as<Buffer>(buffer).bytes;
      require(offset < bytes.size() && offset % 4 == 0, "the offset is out of bounds, or is not aligned");
      bind(index, {bytes.data() + offset, hold(buffer)});
    });
    on("setThreadgroupMemoryLength:atIndex:", [this](UInteger length, UInteger index) {
      require(index == 0 && length % 16 == 0 && length <= Device::threadgroup_bytes, "the length is not allowed");
      state.shared_bytes = length;
    });
    on("dispatchThreadgroups:threadsPerThreadgroup:", [this](Size blocks, Size block) {
      check(blocks, block);
      open_buffer().commands.emplace_back([blocks, block, bound = state] { run(bound, blocks, block); });
    });
  }

  void bind(UInteger index, const Bound& bound) {
    require(index < state.table.size(), "the index is above 30");
    state.table.at(index) = bound;
  }

  void check(Size blocks, Size block) const {
    const auto& pipeline = as<Pipeline>(state.pipeline.get());
    require(block.height == 1 && block.depth == 1, "only threadgroups of one dimension are simulated");
    require(block.width != 0 && block.width <= pipeline.max_threads, "the pipeline cannot run so many threads");
    for (const UInteger threads : {blocks.width * block.width, blocks.height, blocks.depth})
      require(threads != 0 && threads <= UINT32_MAX, "the grid is empty, or a position in it needs more than 32 bits");
    require(state.shared_bytes.has_value(), "threadgroup memory has no length");
    std::set<void*> owners;
    for (const UInteger index : pipeline.shader.indices) {
      require(state.table.at(index).owner != nullptr, "nothing is bound at " + std::to_string(index));
      require(owners.insert(state.table.at(index).owner.get()).second, "two of the kernel's arguments alias");
    }
  }

  static void run(const State& bound, Size blocks, Size block) {
    activity().grids.push_back({blocks.width, blocks.height, blocks.depth});
    const auto& pipeline = as<Pipeline>(bound.pipeline.get());
    std::array<std::byte*, 31> table{};
    std::ranges::transform(bound.table, table.begin(), &Bound::start);
    const auto cut = [](UInteger count) { return static_cast<unsigned>(std::min(count, activity().most_blocks_run)); };
    const gpu::Grid grid{{cut(blocks.width), cut(blocks.height), cut(blocks.depth)},
                         static_cast<unsigned>(block.width),
                         static_cast<unsigned>(pipeline.simd_width),
                         *bound.shared_bytes};
    const Flushing floats(pipeline.flushes_subnormals);
    pipeline.shader.program.run(grid, static_cast<const void*>(table.data()));
  }

  State state;
};

template <class Kind>
Object* start_encoder(Object* commands) {
  as<CommandBuffer>(commands).require_open();
  as<CommandBuffer>(commands).is_encoding = true;
  return autorelease(make<Kind>(commands));
}

struct CommandQueue final : Body {
  static constexpr const char* kind = "MTLCommandQueue";
  explicit CommandQueue(Object* maker) {
    on("device", [device = hold(maker)] { return device.get(); });
    on("commandBuffer", [] { return autorelease(make<CommandBuffer>(self())); });
  }
};

}  // namespace

Object* new_command_queue(Object* device) { return make<CommandQueue>(device); }

void finish_all_work() {
  while (!waiting.empty()) run_oldest();
}

}  // namespace simulated::metal
