#include "runtime/wgpu/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "base/log.hpp"
#include "ir/passes.hpp"
#include "ir/print.hpp"
#include "runtime/wgpu/queue.hpp"

namespace anydev::runtime::wgpu {
namespace {

/// Kept from kernels, for ballots across the block and for rounding arrays up to words.
constexpr std::uint32_t reserved_shared_bytes = 256;

Properties properties_of(const Context& context, const DeviceInfo& info, codegen::source::WgslTarget target) {
  const WGPULimits& limits = context.limits();
  const std::uint32_t block_size =
      std::min({limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX, 1024U});
  const std::uint64_t buffer_bytes =
      std::min({limits.maxBufferSize, limits.maxStorageBufferBindingSize, codegen::source::wgsl_largest_buffer});
  return {.name = info.name,
          .target = "wgsl",
          .max_block_size = block_size / ir::warp_size * ir::warp_size,
          .max_shared_bytes = limits.maxComputeWorkgroupStorageSize - reserved_shared_bytes,
          .max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX},
          .max_buffer_bytes = buffer_bytes / 4 * 4,
          .fused_multiply_add = false,
          // Only a 64-bit integer gives an f64's bits.
          .f64 = context.has(WGPUNativeFeature_ShaderF64) && target.native_int64,
          .atomics64 = false,
          .fences = false,
          .ieee_floats = target.ieee_floats};
}

class WgpuBackend final : public Backend {
 public:
  WgpuBackend(Device device, const DeviceInfo& info)
      : wgpu_(device, info),
        batch_(wgpu_),
        kernels_(wgpu_, batch_),
        // No graphics API promises IEEE results. A software driver has the CPU's, unless it has chosen otherwise.
        target_{.native_int64 = wgpu_.has(WGPUNativeFeature_ShaderInt64),
                // A software driver's are narrower than a warp.
                .subgroups = info.is_gpu() && wgpu_.has(WGPUNativeFeature_Subgroup),
                .ieee_floats = !info.is_gpu() && kernels_.finds_ieee_results()},
        properties_(properties_of(wgpu_, info, target_)) {
    if (device.api() == GraphicsApi::gl) require_compute_shaders();
  }

  const Properties& properties() const override { return properties_; }
  bool is_lost() const override { return wgpu_.is_lost(); }

  Allocated allocate(std::size_t bytes) override {
    try {
      Owned<WGPUBuffer> buffer = wgpu_.new_buffer((bytes + 3) / 4 * 4, kernel_memory);
      MemoryHandle memory = buffer.get();
      const std::scoped_lock lock(buffers_mutex_);
      buffers_.emplace(memory, Held{std::move(buffer), bytes});
      return {memory, true};
    } catch (const Error& error) {
      if (error.reason() != Reason::out_of_memory) throw;
    }
    // Queued work keeps released buffers alive, so let it finish before the caller tries again.
    batch_.wait(batch_.submit());
    return {};
  }

  /// wgpu keeps the buffer for as long as queued work needs it.
  void release(MemoryHandle memory, std::size_t) noexcept override {
    const std::scoped_lock lock(buffers_mutex_);
    buffers_.erase(memory);
  }

  /// wgpu cannot be asked whose a buffer is, and aborts on another device's.
  void check_foreign(Address start, std::size_t bytes, std::size_t element_size) override {
    const std::scoped_lock lock(buffers_mutex_);
    const auto found = buffers_.find(start.memory);
    if (found == buffers_.end() || bytes > found->second.bytes || start.offset > found->second.bytes - bytes) {
      throw Error(Reason::invalid_argument,
                  fmt::format("the {} bytes to adopt are not within a buffer of {}", bytes, wgpu_.device().to_string()),
                  "on wgpu, only memory that this client allocated can be adopted");
    }
    if (const std::size_t alignment = std::min<std::size_t>(element_size & (0 - element_size), 4);
        start.offset % alignment != 0) {
      throw Error(Reason::invalid_argument,
                  fmt::format("elements of {} bytes must start on a multiple of {} on wgpu, and {} is not",
                              element_size, alignment, start.offset),
                  "adopt the memory as bytes");
    }
  }

  std::unique_ptr<Queue> new_queue() override { return wgpu::new_queue(wgpu_, batch_, kernels_); }

  /// Printing takes little time. The slow part is the driver's, which has a cache of its own.
  std::string generate(const ir::Kernel&) override { return {}; }

  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string&) override {
    return std::make_unique<WgpuProgram>(wgpu_, kernel, target_);
  }

  Listing list(const ir::Kernel& kernel) override {
    const ir::Kernel ssa = ir::optimize(kernel);
    return {{}, ir::to_string(ssa), print_unshared(ssa, target_).text};
  }

 private:
  struct Held {
    Owned<WGPUBuffer> buffer;
    std::size_t bytes;
  };

  /// NVIDIA's driver gives wgpu a GL 3.3 context, which reports limits for compute shaders and compiles none.
  void require_compute_shaders() {
    const Owned<WGPUBuffer> word = wgpu_.new_buffer(4, kernel_memory);
    try {
      kernels_.write_bytes({word.get(), 0}, std::array{std::byte{1}});
    } catch (const Error& error) {
      base::log(error.what());
      throw Error(Reason::missing_feature,
                  fmt::format("wgpu cannot compile compute shaders for {} on GL", properties_.name),
                  "reach it through Vulkan, or its vendor's runtime");
    }
  }

  Context wgpu_;
  Batch batch_;
  OwnKernels kernels_;
  codegen::source::WgslTarget target_;
  Properties properties_;
  std::mutex buffers_mutex_;
  std::unordered_map<MemoryHandle, Held> buffers_;
};

}  // namespace

std::unique_ptr<Backend> open(Device device, const DeviceInfo& info) {
  return std::make_unique<WgpuBackend>(device, info);
}

}  // namespace anydev::runtime::wgpu
