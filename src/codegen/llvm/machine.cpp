#include "codegen/llvm/machine.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>

#include <mutex>
#include <stdexcept>

#include "codegen/llvm/passes.hpp"
#include "codegen/llvm/targets.hpp"

namespace anydev::codegen {
namespace {

struct MachineName {
  const char* triple;
  std::string cpu;
  const char* features;
};

/// The least that names the target and has the warp instructions, so that any driver for such a card accepts it.
const char* ptx_version(std::uint32_t capability) {
  return capability >= 90 ? "+ptx78" : capability >= 80 ? "+ptx70" : capability >= 75 ? "+ptx65" : "+ptx63";
}

MachineName name_of(Target target, const ir::Kernel& kernel) {
  constexpr const char* x86 = "x86_64-unknown-linux-gnu";
  switch (target.machine) {
    case Machine::x86_64: return {x86, "x86-64", ""};
    case Machine::x86_64_v3: return {x86, "x86-64-v3", "+fast-gather,+prfchw"};
    case Machine::x86_64_v4: return {x86, "x86-64-v4", "+prfchw"};
    case Machine::ptx:
      // This one runs on no later card.
      if (kernel.has(ir::Op::group_product)) return {"nvptx64-nvidia-cuda", "sm_90a", "+ptx80"};
      return {"nvptx64-nvidia-cuda", "sm_" + std::to_string(target.capability), ptx_version(target.capability)};
    default: return {"aarch64-unknown-linux-gnu", "generic", "+neon"};
  }
}

void set_up_llvm() {
  register_targets();
  // Intel's cores from Skylake to Comet Lake decode a loop anew in each turn if a jump in it meets a 32-byte boundary.
  // The options are this plug-in's own, since it keeps its LLVM private.
  if (llvm::cl::Option* padding = llvm::cl::getRegisteredOptions().lookup("x86-branches-within-32B-boundaries"))
    padding->addOccurrence(0, padding->ArgStr, "true");
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> make_machine(Target target, const ir::Kernel& kernel) {
  static std::once_flag registered;
  std::call_once(registered, set_up_llvm);
  const MachineName name = name_of(target, kernel);
  const llvm::Triple triple(name.triple);
  std::string error;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
  if (found == nullptr) throw std::runtime_error(error);
  llvm::TargetOptions options;
  // Vectors then stay in their registers across the calls that a kernel makes to its own slow paths.
  options.EnableIPRA = target.machine != Machine::ptx;
  return std::unique_ptr<llvm::TargetMachine>(
      found->createTargetMachine(triple, name.cpu, name.features, options, llvm::Reloc::PIC_));
}

std::string generate(llvm::TargetMachine& machine, llvm::Module& module, Output output) {
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyModule(module, &stream)) throw std::logic_error(problems);

  // The IR's own passes have folded and unrolled, and the lowering has vectorised. LLVM's full pipeline would treble
  // the compile time, and undo the form of the masks.
  Passes passes(machine.getTargetTriple(), *module.getFunction(entry_name));
  passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(llvm::createPromoteMemoryToRegisterPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
  passes.add(llvm::createLICMPass());
  if (machine.getTargetTriple().isNVPTX()) {
    passes.add(llvm::createInstructionCombiningPass());
    passes.add(llvm::createLoopUnrollPass());
    passes.add(llvm::createCFGSimplificationPass());
  }

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  const auto kind =
      output == Output::assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
    throw std::logic_error("LLVM cannot write this output");
  passes.require_all_left_out();
  passes.run(module);
  return std::string(bytes);
}

}  // namespace anydev::codegen
