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

bool is_linked(Runtime runtime) { return base::contains(linked_runtimes(), runtime); }

Runtime parse_runtime(std::string_view text) {
  const std::string name = base::folded(text);
  auto runtime = base::enum_named(name, Runtime::cpu);
  if (name == "flex") runtime = Runtime::cpu;
  if (name == "gpu") runtime = Runtime::wgpu;
  if (name == "rocm") runtime = Runtime::hip;
  if (name == "mps") runtime = Runtime::metal;
  if (runtime && is_linked(*runtime)) return *runtime;

  throw Error(runtime ? Reason::not_linked : Reason::invalid_argument,
              base::quote(text) + " is not a runtime of this build, which has " + base::join_names(linked_runtimes()));
}

}  // namespace anydev
