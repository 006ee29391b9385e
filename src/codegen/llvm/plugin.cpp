#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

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

/// Without a handler, LLVM prints its warnings and exits at an error.
struct Diagnostics final : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* stack = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info))
      excessive_stack = stack->getStackSize();
    if (info.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream(errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  std::uint64_t excessive_stack = 0;
  std::string errors;
};

Code run(const Job& job) {
  if (std::strcmp(job.build_id, build_id) != 0) throw std::runtime_error("the compiler plug-in is of another build");
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(job.target, *job.kernel);
  llvm::LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<Diagnostics>());
  const auto& diagnostics = static_cast<const Diagnostics&>(*context.getDiagHandlerPtr());
  llvm::Module module("anydev", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  const bool is_ptx = job.target.machine == Machine::ptx;
  const Output output = is_ptx ? Output::assembly : job.output;
  Code code;
  if (is_ptx) {
    write_ptx_kernel(*job.kernel, job.target, module);
  } else {
    code = write_cpu_kernel(*job.kernel, job.target, module);
  }
  code.bytes = generate(*machine, module, output);
  if (!diagnostics.errors.empty()) throw std::runtime_error(diagnostics.errors);
  code.excessive_stack = diagnostics.excessive_stack;
  if (output == Output::image) link_image(code, entry_name);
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
