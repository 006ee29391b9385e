#include "drivers/cuda.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace anydev::drivers::cuda {

Api::Api(const std::string& library) {
  const Binder binder(library, "install a current NVIDIA driver");
  path = binder.path();
  ANYDEV_CUDA_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

std::string Api::describe(Result result) const {
  const char* name = nullptr;
  const bool named = error_name != nullptr && error_name(result, &name) == success && name != nullptr;
  return fmt::format("error {}{}", result, named ? fmt::format(" ({})", base::printable(name)) : "");
}

std::optional<std::string> find_library() {
  // WSL and some container services keep the driver off the loader's path. The unversioned name is last, as it is often
  // the toolkit's stub.
  return base::find_library(
      {"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1", "/usr/local/nvidia/lib64/libcuda.so.1", "libcuda.so"});
}

}  // namespace anydev::drivers::cuda
