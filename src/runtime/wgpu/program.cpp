#include "runtime/wgpu/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "codegen/source/printer.hpp"
#include "ir/passes.hpp"

namespace anydev::runtime::wgpu {
namespace {

namespace source = codegen::source;

/// One binding is for faults.
std::size_t most_bindings(const Context& context) { return context.limits().maxStorageBuffersPerShaderStage - 1; }

std::vector<std::byte> pack_arguments(const Dispatch& dispatch, std::size_t size) {
  std::vector<std::byte> packed(sizeof(source::WgslHeader));
  const auto append = [&](std::span<const std::byte> bytes) {
    packed.insert(packed.end(), bytes.begin(), bytes.end());
  };
  for (const Binding& buffer : dispatch.buffers) {
    const source::WgslBuffer view{static_cast<std::uint32_t>(buffer.start.offset),
                                  static_cast<std::uint32_t>(buffer.count)};
    append(std::as_bytes(std::span(&view, 1)));
  }
  append(dispatch.scalars);
  packed.resize(size);
  return packed;
}

}  // namespace

source::WgslShader print_unshared(const ir::Kernel& ssa, source::WgslTarget target) {
  return source::print_wgsl(ssa, target, no_sharing(ssa));
}

WgpuProgram::WgpuProgram(const Context& context, const ir::Kernel& traced, source::WgslTarget target)
    : Program(traced),
      wgpu_(context),
      ssa_(ir::optimize(traced)),
      target_(target),
      threads_(source::threads_to_launch(ssa_)) {
  const source::WgslShader shader = print_unshared(ssa_, target);
  if (const std::uint32_t limit = context.limits().maxComputeWorkgroupStorageSize; shader.shared_bytes > limit) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} needs {} bytes of shared memory on {}, which has {}", traced.name,
                            shader.shared_bytes, context.device().to_string(), limit),
                "use smaller shared arrays; on wgpu, warp operations take another 4 bytes for each thread");
  }
  if (shader.bindings.size() <= most_bindings(context)) variants_.emplace(no_sharing(ssa_), compile(shader));
}

WgpuProgram::Variant WgpuProgram::compile(const source::WgslShader& shader) const {
  if (shader.bindings.size() > most_bindings(wgpu_)) {
    throw Error(Reason::missing_feature,
                fmt::format("kernel {:?} uses {} different buffers, and {} can bind {}", ssa_.name,
                            shader.bindings.size(), wgpu_.device().to_string(), most_bindings(wgpu_)),
                "pass slices of one buffer, which count once");
  }
  // An automatic layout aborts if the kernel leaves a binding unused.
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingType type) {
    WGPUBindGroupLayoutEntry entry{};
    entry.binding = static_cast<std::uint32_t>(entries.size());
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type = type;
    entry.buffer.hasDynamicOffset = type == WGPUBufferBindingType_Uniform ? 1 : 0;
    entries.push_back(entry);
  };
  add(WGPUBufferBindingType_Uniform);
  add(WGPUBufferBindingType_Storage);
  for (const auto& binding : shader.bindings)
    add(binding.writable ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage);

  const drivers::wgpu::ComputeApi& api = wgpu_.api;
  const std::string description = fmt::format("compiling kernel {:?}", ssa_.name);
  const char* doing = description.c_str();
  Owned<WGPUBindGroupLayout> group = wgpu_.make(doing, api.release_group_layout, api.create_group_layout,
                                                {nullptr, {}, entries.size(), entries.data()});
  WGPUBindGroupLayout only_group = group.get();
  const auto layout =
      wgpu_.make(doing, api.release_pipeline_layout, api.create_pipeline_layout, {nullptr, {}, 1, &only_group, 0});
  WGPUShaderSourceWGSL text{{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(shader.text)};
  const auto module = wgpu_.make(doing, api.release_module, api.create_module, {&text.chain, {}});
  return {shader.bindings, shader.launch_bytes, std::move(group),
          wgpu_.make(doing, api.release_pipeline, api.create_pipeline,
                     {nullptr, {}, layout.get(), {nullptr, module.get(), view_of("main"), 0, nullptr}})};
}

const WgpuProgram::Variant& WgpuProgram::variant_for(std::span<const Binding> buffers) const {
  Sharing sharing;
  for (const Binding& buffer : buffers) {
    const Binding* first = &buffer;
    if (buffer.start.memory != nullptr)
      first = &*std::ranges::find(buffers, buffer.start.memory, [](const Binding& one) { return one.start.memory; });
    sharing.push_back(static_cast<std::uint32_t>(first - buffers.data()));
  }
  const auto found = variants_.find(sharing);
  if (found != variants_.end()) return found->second;
  return variants_.emplace(sharing, compile(source::print_wgsl(ssa_, target_, sharing))).first->second;
}

WGPUBuffer WgpuProgram::stand_in(std::size_t binding) const {
  Owned<WGPUBuffer>& buffer = stand_ins_[binding];
  if (!buffer) buffer = wgpu_.new_buffer(4, kernel_memory);
  return buffer.get();
}

void WgpuProgram::launch(Batch& batch, const Dispatch& dispatch, WGPUBuffer report) const {
  const auto held = wgpu_.lock();
  const Variant& variant = variant_for(dispatch.buffers);
  std::vector<WGPUBuffer> buffers{report};
  for (const auto& binding : variant.bindings) {
    MemoryHandle memory = dispatch.buffers[binding.argument].start.memory;
    buffers.push_back(memory != nullptr ? static_cast<WGPUBuffer>(memory) : stand_in(buffers.size()));
  }

  std::vector<std::byte> arguments = pack_arguments(dispatch, variant.launch_bytes);
  source::WgslHeader header{.blocks = dispatch.blocks,
                            .fault_code = reinterpret_cast<std::uintptr_t>(static_cast<const Program*>(this))};
  const std::uint32_t reach = wgpu_.limits().maxComputeWorkgroupsPerDimension;
  auto& [x, y, z] = header.first_block;
  for (z = 0; z < header.blocks[2]; z += reach) {
    for (y = 0; y < header.blocks[1]; y += reach) {
      for (x = 0; x < header.blocks[0]; x += reach) {
        std::memcpy(arguments.data(), &header, sizeof(header));
        const std::array blocks{std::min(reach, header.blocks[0] - x), std::min(reach, header.blocks[1] - y),
                                std::min(reach, header.blocks[2] - z)};
        try {
          batch.dispatch({variant.pipeline.get(), variant.layout.get(), arguments, buffers, blocks, threads_});
        } catch (const Error& error) {
          // Launching it again would run the earlier blocks twice.
          if (error.reason() != Reason::out_of_memory || (x | y | z) == 0) throw;
          throw Error(Reason::driver_error, "only part of a grid was launched: " + error.detail());
        }
      }
    }
  }
}

}  // namespace anydev::runtime::wgpu
