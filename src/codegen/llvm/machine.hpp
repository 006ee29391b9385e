#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

#include "codegen/compiler.hpp"

namespace anydev::codegen {

std::unique_ptr<llvm::TargetMachine> make_machine(Target target, const ir::Kernel& kernel);

/// Verifies and optimises the module, then gives its object file or its assembly.
std::string generate(llvm::TargetMachine& machine, llvm::Module& module, Output output);

}  // namespace anydev::codegen
