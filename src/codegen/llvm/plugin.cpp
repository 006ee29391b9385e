#include <cstring>
#include <stdexcept>

#include "codegen/compiler.hpp"
#include "codegen/llvm/cpu_block.hpp"
#include "codegen/llvm/image.hpp"
#include "codegen/llvm/machine.hpp"

namespace anydev::codegen {
namespace {

/// The user's name for a kernel never enters generated code.
constexpr const char* entry_name = "kernel";

Code run(const Job& job) {
  if (std::strcmp(job.version, ANYDEV_VERSION) != 0)
    throw std::runtime_error("the compiler plug-in is of version " ANYDEV_VERSION);
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(job.target);
  llvm::LLVMContext context;
  llvm::Module module("anydev", context);
  module.setTargetTriple(machine->getTargetTriple().str());
  module.setDataLayout(machine->createDataLayout());

  Code code = write_cpu_kernel(*job.kernel, job.target, module, entry_name);
  code.bytes = generate(*machine, module, job.output);
  if (job.output == Output::image) link_image(code, entry_name);
  return code;
}

}  // namespace
}  // namespace anydev::codegen

extern "C" [[gnu::visibility("default")]] bool anydev_llvm_compile(const anydev::codegen::Job* job) noexcept {
  try {
    *job->code = anydev::codegen::run(*job);
    return true;
  } catch (const std::exception& error) {
    *job->error = error.what();
    return false;
  }
}
