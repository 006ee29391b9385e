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
  CheckBackend()
      : HostBackend({.name = "interpreter",
                     .target = "interpreter",
                     .max_buffer_bytes = PTRDIFF_MAX,
                     .fused_multiply_add = true}) {}

  bool has_library_math() const override { return true; }
  std::string generate(const ir::Kernel&) override { return {}; }
  std::unique_ptr<Program> load(const ir::Kernel& kernel, const std::string&) override {
    return std::make_unique<InterpretedProgram>(kernel);
  }
  Listing list(const ir::Kernel&) override { return {}; }

  std::optional<Error> run(const Dispatch& dispatch) override {
    // The interpreter's atomics are plain updates, so launches from two threads must not overlap.
    const std::scoped_lock lock(mutex_);
    return interpret(static_cast<const InterpretedProgram*>(dispatch.program)->kernel, dispatch);
  }

 private:
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<Backend> open() { return std::make_unique<CheckBackend>(); }

}  // namespace anydev::runtime::check
