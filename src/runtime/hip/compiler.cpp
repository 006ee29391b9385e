#include "runtime/hip/compiler.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <memory>
#include <vector>

#include <anydev/error.hpp>

#include "base/text.hpp"
#include "codegen/source/hip.hpp"
#include "ir/passes.hpp"

namespace anydev::runtime::hip {
namespace {

namespace driver = drivers::hiprtc;

struct Outcome {
  driver::Result result;
  /// The code object, or else the log.
  std::string bytes;
};

Outcome attempt(const driver::Api& api, const std::string& text, std::vector<const char*> options) {
  driver::Program program = nullptr;
  driver::Result result = api.create(&program, text.c_str(), "kernel.hip", 0, nullptr, nullptr);
  if (result != driver::success) return {result, {}};
  const std::unique_ptr<driver::Program, decltype(api.destroy)> owner(&program, api.destroy);
  const auto read = [&](auto size_of, auto copy) -> Outcome {
    std::size_t size = 0;
    if (const driver::Result failed = size_of(program, &size); failed != driver::success) return {failed, {}};
    std::string bytes(size, '\0');
    return {copy(program, bytes.data()), std::move(bytes)};
  };
  result = api.compile(program, static_cast<int>(options.size()), options.data());
  return result == driver::success ? read(api.code_size, api.code) : Outcome{result, read(api.log_size, api.log).bytes};
}

}  // namespace

std::string Compiler::release() const {
  std::error_code error;
  const std::filesystem::path file = std::filesystem::canonical(api_.path, error);
  return (error ? std::filesystem::path(api_.path) : file).filename();
}

std::string Compiler::compile(const ir::Kernel& kernel, const std::string& architecture) const {
  const std::string text = codegen::source::print_hip(ir::optimize(kernel));
  const std::string target = "--offload-arch=" + architecture;
  std::vector<const char*> options(codegen::source::hip_options.begin(), codegen::source::hip_options.end());
  options.push_back(target.c_str());

  // Reading hiprtc's own header takes most of the time, but not every release can be told to leave it out.
  std::vector<const char*> quick = options;
  quick.push_back("--hiprtc-no-builtin-header");
  Outcome outcome = attempt(api_, text, quick);
  if (outcome.result != driver::success) outcome = attempt(api_, text, options);
  if (outcome.result == driver::success) return outcome.bytes;

  constexpr std::size_t longest_log = 1000;
  throw Error(Reason::invalid_kernel,
              fmt::format("{} gave error {} for kernel {:?} on {}: {}", api_.path, outcome.result, kernel.name,
                          architecture, base::driver_text(std::string_view(outcome.bytes).substr(0, longest_log))),
              "check that this ROCm supports the card; if it does, please report this with the kernel");
}

}  // namespace anydev::runtime::hip
