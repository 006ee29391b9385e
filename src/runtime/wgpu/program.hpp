#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "codegen/source/wgsl.hpp"
#include "runtime/backend.hpp"
#include "runtime/sharing.hpp"
#include "runtime/wgpu/batch.hpp"

namespace anydev::runtime::wgpu {

/// A kernel's shader for arguments that are all in different buffers. The kernel is in SSA form.
codegen::source::WgslShader print_unshared(const ir::Kernel& ssa, codegen::source::WgslTarget target);

/// A kernel, with a pipeline for each way in which its arguments have been seen to share buffers.
class WgpuProgram final : public Program {
 public:
  /// Throws `missing_feature` if the kernel needs more shared memory than the device has.
  WgpuProgram(const Context& context, const ir::Kernel& traced, codegen::source::WgslTarget target);

  /// A thread that faults writes a `WgslFault` to `report`, whose code is this program's address. Throws
  /// `missing_feature` if the arguments are in more buffers than the device can bind.
  void launch(Batch& batch, const Dispatch& dispatch, WGPUBuffer report) const;

 private:
  struct Variant {
    std::vector<codegen::source::WgslShader::Binding> bindings;
    std::uint32_t launch_bytes;
    Owned<WGPUBindGroupLayout> layout;
    Owned<WGPUComputePipeline> pipeline;
  };

  Variant compile(const codegen::source::WgslShader& shader) const;
  const Variant& variant_for(std::span<const Binding> buffers) const;
  WGPUBuffer stand_in(std::size_t binding) const;

  const Context& wgpu_;
  ir::Kernel ssa_;
  codegen::source::WgslTarget target_;
  std::uint32_t threads_;
  // Both are guarded by the context's lock.
  mutable std::map<Sharing, Variant> variants_;
  /// For empty arguments, by binding.
  mutable std::map<std::size_t, Owned<WGPUBuffer>> stand_ins_;
};

}  // namespace anydev::runtime::wgpu
