#pragma once

#include <llvm/IR/Module.h>

#include "codegen/compiler.hpp"

namespace anydev::codegen {

/// Adds a kernel in SSA form to the module, to be called as codegen/ptx_abi.hpp says.
void write_ptx_kernel(const ir::Kernel& kernel, Target target, llvm::Module& module);

}  // namespace anydev::codegen
