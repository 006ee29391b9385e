#include <cstring>
#include <stdexcept>

#include "codegen/build_id.hpp"
#include "codegen/compiler.hpp"
#include "codegen/llvm/cpu_block.hpp"
#include "codegen/llvm/image.hpp"
#include "codegen/llvm/machine.hpp"
#include "codegen/llvm/ptx.hpp"

namespace anydev::codegen {
namespace {

Code run(const Job& job) {
  if (std::strcmp(job.build_id, build_id) != 0) throw std::runtime_error("the compiler plug-in is of another build");
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(job.target);
  llvm::LLVMContext context;
  llvm::Module module("anydev", context);
  module.setTargetTriple(machine->getTargetTriple().str());
  module.setDataLayout(machine->createDataLayout());

  if (job.target.machine == Machine::ptx) {
    write_ptx_kernel(*job.kernel, job.target, module);
    return {generate(*machine, module, Output::assembly)};
  }
  Code code = write_cpu_kernel(*job.kernel, job.target, module);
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
