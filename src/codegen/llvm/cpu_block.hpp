#pragma once

#include <llvm/IR/Module.h>

#include "codegen/compiler.hpp"

namespace anydev::codegen {

/// Adds a kernel in SSA form to the module as a `CpuEntry`. The result lacks the code itself.
Code write_cpu_kernel(const ir::Kernel& kernel, Target target, llvm::Module& module);

}  // namespace anydev::codegen
