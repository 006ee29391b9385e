// The one file that differs between builds of the plug-in: which of LLVM's back ends it links.

#include "codegen/llvm/targets.hpp"

#include <llvm/Support/TargetSelect.h>

#define ANYDEV_LLVM_TARGET(name)      \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmPrinter();

void anydev::codegen::register_targets() { ANYDEV_LLVM_TARGETS }
