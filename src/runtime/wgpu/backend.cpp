#include "runtime/wgpu/backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/log.hpp"
#include "device/kernel_room.hpp"
#include "discovery/probes/wgpu.hpp"
#include "ir/passes.hpp"
#include "ir/print.hpp"
#include "runtime/wgpu/application_buffers.hpp"
#include "runtime/wgpu/queue.hpp"

namespace anydev::runtime::wgpu {
namespace {

/// The least that anydev's own kernels need. An application may have asked for less.
void require_limits(const Context& context) {
  const WGPULimits& limits = context.limits();
  if (std::min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX) >= OwnKernels::block_size &&
      limits.maxComputeWorkgroupStorageSize >= kernel_room::reserved_on_wgpu &&
      limits.maxStorageBuffersPerShaderStage >= 3 && limits.maxComputeWorkgroupsPerDimension != 0 &&
      context.largest_buffer() >= 1 << 20) {
    return;
  }
  throw Error(Reason::missing_feature,
              fmt::format("the limits of {} are too low for kernels", context.device().to_string()),
              "open it with WebGPU's default limits, or higher ones");
}

DeviceInfo describe(const Context&, const DeviceInfo& info) { return info; }

DeviceInfo describe(const Context& context, const ExistingWgpu& existing) {
  DeviceInfo unknown;
  unknown.name = context.device().to_string();
  unknown.device_class = DeviceClass::other;
  if (existing.adapter == nullptr) return unknown;
  return discovery::describe_adapter(context.api, static_cast<WGPUAdapter>(existing.adapter)).value_or(unknown);
}

Properties properties_of(const Context& context, const DeviceInfo& info, codegen::source::WgslTarget target) {
  const WGPULimits& limits = context.limits();
  const std::uint32_t block_size = std::min(
      {limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX, kernel_room::most_block_threads});
  return {.name = info.name,
          .target = "wgsl",
          .max_block_size = block_size / ir::warp_size * ir::warp_size,
          .max_shared_bytes = limits.maxComputeWorkgroupStorageSize - kernel_room::reserved_on_wgpu,
          .max_blocks = {INT32_MAX, INT32_MAX, INT32_MAX},
          .max_buffer_bytes = context.largest_buffer(),
          .fused_multiply_add = false,
          // Only a 64-bit integer gives an f64's bits.
          .f64 = context.has(WGPUNativeFeature_ShaderF64) && target.native_int64,
          .atomics64 = false,
          .fences = false,
          .ieee_floats = target.ieee_floats};
}

class WgpuBackend final : public Backend {
 public:
  /// From a `DeviceInfo` or an `ExistingWgpu`.
  WgpuBackend(Device device, const auto& source)
      : wgpu_(device, source), batch_((require_limits(wgpu_), wgpu_)), kernels_(wgpu_, batch_) {
    const DeviceInfo info = describe(wgpu_, source);
    target_ = {
        .native_int64 = wgpu_.has(WGPUNativeFeature_ShaderInt64),
        .subgroups = wgpu_.has(WGPUNativeFeature_Subgroup),
        // No graphics API promises IEEE results. A software driver has the CPU's, unless it has chosen otherwise.
        .ieee_floats = !info.is_gpu() && kernels_.finds_ieee_results()};
    properties_ = properties_of(wgpu_, info, target_);
    if (wgpu_.is_applications() || device.api() == GraphicsApi::gl) require_compute_shaders();
  }

  const Properties& properties() const override { return properties_; }
  bool has_addresses() const override { return false; }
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

  void check_foreign(Address start, std::size_t bytes, std::size_t element_size) override {
    if (const std::uint64_t usable = usable_bytes(start.memory); bytes > usable || start.offset > usable - bytes) {
      throw Error(Reason::invalid_argument,
                  fmt::format("the {} bytes to adopt are not within a buffer of {}", bytes, wgpu_.device().to_string()),
                  wgpu_.is_applications()
                      ? "kernels reach a buffer's whole words, up to Properties::max_buffer_bytes"
                      : "to share buffers with wgpu, open the device yourself and call register_device");
    }
    if (const std::size_t alignment = std::min<std::size_t>(element_size & (0 - element_size), 4);
        start.offset % alignment != 0) {
      throw Error(Reason::invalid_argument,
                  fmt::format("elements of {} bytes must start on a multiple of {} on wgpu, and {} is not",
                              element_size, alignment, start.offset),
                  "adopt the memory as bytes");
    }
  }

  std::shared_ptr<void> hold_foreign(MemoryHandle memory) override {
    wgpu_.api.hold_buffer(static_cast<WGPUBuffer>(memory));
    return wgpu_.own(static_cast<WGPUBuffer>(memory), wgpu_.api.release_buffer);
  }

  std::unique_ptr<Queue> new_queue() override { return wgpu::new_queue(wgpu_, batch_, kernels_); }

  /// Printing takes little time. The slow part is the driver's, which has a cache of its own.
  std::string generate(const ir::Kernel&) override { return {}; }

  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string&) override {
    return std::make_unique<WgpuProgram>(wgpu_, kernel, target_for(kernel));
  }

  Listing list(const ir::Kernel& kernel) override {
    const ir::Kernel ssa = ir::optimize(kernel);
    return {{}, ir::to_string(ssa), print_unshared(ssa, target_for(kernel)).text};
  }

 private:
  struct Held {
    Owned<WGPUBuffer> buffer;
    std::size_t bytes;
  };

  /// How much of it kernels can reach; 0 if it is not theirs to use.
  std::uint64_t usable_bytes(MemoryHandle memory) {
    if (wgpu_.is_applications()) return admit(wgpu_, static_cast<WGPUBuffer>(memory));
    // wgpu cannot be asked whose a handle is, and aborts on one of another instance.
    const std::scoped_lock lock(buffers_mutex_);
    const auto found = buffers_.find(memory);
    return found != buffers_.end() ? found->second.bytes : 0;
  }

  /// Halves are tried out only once a kernel has some, since that takes a compilation.
  codegen::source::WgslTarget target_for(const ir::Kernel& kernel) {
    codegen::source::WgslTarget target = target_;
    if (!wgpu_.has(WGPUFeatureName_ShaderF16) ||
        std::ranges::count(kernel.code, ir::Type::f16, &ir::Instruction::type) == 0)
      return target;
    const auto held = wgpu_.lock();
    if (!keeps_halves_) keeps_halves_ = kernels_.finds_halves_kept();
    target.native_f16 = *keeps_halves_;
    return target;
  }

  /// NVIDIA's driver gives wgpu a GL 3.3 context, which reports limits for compute shaders and compiles none.
  void require_compute_shaders() {
    const Owned<WGPUBuffer> word = wgpu_.new_buffer(4, kernel_memory);
    try {
      kernels_.write_bytes({word.get(), 0}, std::array{std::byte{1}});
    } catch (const Error& error) {
      if (error.reason() != Reason::driver_error) throw;
      base::log(error.what());
      throw Error(Reason::missing_feature, fmt::format("wgpu cannot compile compute shaders for {}", properties_.name),
                  "reach it through Vulkan, or its vendor's runtime");
    }
  }

  Context wgpu_;
  Batch batch_;
  OwnKernels kernels_;
  codegen::source::WgslTarget target_;
  Properties properties_;
  /// Guarded by the context's lock.
  std::optional<bool> keeps_halves_;
  std::mutex buffers_mutex_;
  std::unordered_map<MemoryHandle, Held> buffers_;
};

}  // namespace

std::unique_ptr<Backend> open(Device device, const DeviceInfo& info) {
  return std::make_unique<WgpuBackend>(device, info);
}

std::unique_ptr<Backend> open(Device device, const ExistingWgpu& existing) {
  return std::make_unique<WgpuBackend>(device, existing);
}

}  // namespace anydev::runtime::wgpu
