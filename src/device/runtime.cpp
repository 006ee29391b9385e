#include <algorithm>
#include <array>

#include <anydev/device/runtime.hpp>
#include <anydev/error.hpp>

#include "base/text.hpp"
#include "device/name.hpp"

namespace anydev {

std::string_view to_string(Runtime runtime) {
  return std::array{"cuda", "hip", "metal", "wgpu", "cpu"}.at(static_cast<std::size_t>(runtime));
}

std::string_view to_string(GraphicsApi api) {
  return std::array{"wgpu", "vulkan", "msl", "dx12", "gl", "webgpu"}.at(static_cast<std::size_t>(api));
}

std::vector<Runtime> linked_runtimes() {
  return {
#if ANYDEV_CUDA
      Runtime::cuda,
#endif
#if ANYDEV_HIP
      Runtime::hip,
#endif
#if ANYDEV_METAL
      Runtime::metal,
#endif
#if ANYDEV_WGPU
      Runtime::wgpu,
#endif
      Runtime::cpu};
}

bool is_linked(Runtime runtime) { return std::ranges::contains(linked_runtimes(), runtime); }

namespace {

[[noreturn]] void reject(Reason reason, std::string_view text) {
  throw Error(reason,
              base::quote(text) + " is not a runtime of this build, which has " + base::join_names(linked_runtimes()));
}

}  // namespace

Runtime parse_any_runtime(std::string_view text) {
  const std::string name = base::folded(text);
  if (name == "flex") return Runtime::cpu;
  if (name == "gpu") return Runtime::wgpu;
  if (name == "rocm") return Runtime::hip;
  if (name == "mps") return Runtime::metal;
  if (const auto runtime = base::enum_named(name, Runtime::cpu)) return *runtime;
  reject(Reason::invalid_argument, text);
}

Runtime parse_runtime(std::string_view text) {
  const Runtime runtime = parse_any_runtime(text);
  if (!is_linked(runtime)) reject(Reason::not_linked, text);
  return runtime;
}

}  // namespace anydev
