#include "runtime/check/backend.hpp"

#include <mutex>

#include "runtime/check/interpreter.hpp"
#include "runtime/host_backend.hpp"

namespace anydev::runtime::check {
namespace {

struct InterpretedProgram : Program {
  explicit InterpretedProgram(const ir::Kernel& traced) : Program(traced), kernel(traced) {}
  ir::Kernel kernel;
};

class CheckBackend final : public HostBackend {
 public:
  CheckBackend() : HostBackend("interpreter", "interpreter", true) {}

  bool has_library_math() const override { return true; }
  std::unique_ptr<Program> compile(const ir::Kernel& kernel) override {
    return std::make_unique<InterpretedProgram>(kernel);
  }
  void list(const ir::Kernel&, Listing&) override {}

  void launch(const Program& program, const Dispatch& dispatch) override {
    // The interpreter's atomics are plain updates, so launches from two threads must not overlap.
    const std::scoped_lock lock(mutex_);
    if (const auto fault = interpret(static_cast<const InterpretedProgram&>(program).kernel, dispatch)) record(*fault);
  }

 private:
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Backend> open() { return std::make_unique<CheckBackend>(); }

}  // namespace anydev::runtime::check
