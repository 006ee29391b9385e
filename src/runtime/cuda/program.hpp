#pragma once

#include "codegen/compiler.hpp"
#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

namespace anydev::runtime::cuda {

class CudaProgram final : public Program {
 public:
  CudaProgram(const Context& context, const ir::Signature& kernel, const std::string& ptx)
      : Program(kernel),
        shared_bytes(static_cast<unsigned>(kernel.bytes_in(ir::Space::shared))),
        module_(context.make("loading a kernel", context.api.unload_module, context.api.load_module, ptx.c_str())) {
    context.call("loading a kernel", context.api.find_function, &function, module_.get(), codegen::entry_name);
    // More than 48 KiB has to be asked for.
    context.call("reserving shared memory", context.api.set_function_attribute, function,
                 driver::function_dynamic_shared_bytes, static_cast<int>(shared_bytes));
  }

  const unsigned shared_bytes;
  driver::Function function = nullptr;

 private:
  Context::Owned<driver::Module> module_;
};

}  // namespace anydev::runtime::cuda
