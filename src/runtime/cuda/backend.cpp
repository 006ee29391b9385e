#include "runtime/cuda/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cuda/context.hpp"
#include "runtime/cuda_like/backend.hpp"
#include "runtime/cuda_like/program.hpp"
#include "runtime/llvm_plugin.hpp"

namespace anydev::runtime::cuda {
namespace {

/// The newest PTX target that a card runs, among those whose instructions differ in a way that matters here. The
/// driver compiles PTX for any later card.
codegen::Target target_of(const Context& context) {
  const std::uint32_t capability = context.capability();
  for (const std::uint32_t known : {90, 80, 75, 70, 60, 50}) {
    if (capability >= known) return {codegen::Machine::ptx, known};
  }
  throw Error(Reason::unsupported_arch,
              fmt::format("{} is sm_{}, and kernels need sm_50 or later", context.device().to_string(), capability));
}

class CudaBackend final : public cuda_like::CudaLikeBackend {
 public:
  CudaBackend(Device device, const DeviceInfo& info)
      : cuda_(device, info),
        target_(target_of(cuda_)),
        properties_{
            .name = info.name,
            .target = fmt::format("sm_{}", target_.capability),
            .max_block_size = cuda_.attribute(driver::attribute_block_size),
            .max_shared_bytes = std::max(cuda_.attribute(driver::attribute_shared_memory),
                                         cuda_.attribute(driver::attribute_shared_memory_opt_in)),
            .max_blocks = {cuda_.attribute(driver::attribute_blocks_x), cuda_.attribute(driver::attribute_blocks_y),
                           cuda_.attribute(driver::attribute_blocks_z)},
            .max_buffer_bytes = info.memory.total.value_or(PTRDIFF_MAX),
            .fused_multiply_add = true,
            .processors = cuda_.processors(),
            .wide_access_bytes = 16,
            // The GTX 16 series is sm_75 without matrix units, and is rated slow for f16.
            .matrix_f16 = target_.capability >= 80 ||
                          (target_.capability == 75 && info.routes.front().dtypes.f16 == Support::native),
            .matrix_bf16 = target_.capability >= 80,
            .matrix_groups = cuda_.has_matrix_groups(),
            .background_copies = target_.capability >= 80} {}

  const Properties& properties() const override { return properties_; }

  std::string generate(const ir::Kernel& kernel) override {
    return codegen::compile(kernel, target_, codegen::Output::assembly, llvm_plugin()).bytes;
  }

  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string& ptx) override {
    auto program = std::make_unique<cuda_like::LoadedProgram>(cuda_, kernel, ptx, kernel.block_size(),
                                                              kernel.bytes_in(ir::Space::shared));
    // More than 48 KiB has to be asked for.
    cuda_.call("reserving shared memory", cuda_.cuda.set_function_attribute, program->function,
               driver::function_dynamic_shared_bytes, static_cast<int>(program->shared_bytes));
    return program;
  }

  Listing list(const ir::Kernel& kernel) override { return codegen::list(kernel, target_, llvm_plugin()); }

 private:
  const Context& context() const override { return cuda_; }

  Context cuda_;
  codegen::Target target_;
  Properties properties_;
};

}  // namespace

std::unique_ptr<Backend> open(Device device, const DeviceInfo& info) {
  return std::make_unique<CudaBackend>(device, info);
}

}  // namespace anydev::runtime::cuda
