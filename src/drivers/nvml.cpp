#include "drivers/nvml.hpp"

namespace anydev::drivers::nvml {

Api::Api(const std::string& library) {
  const Binder binder(library, "install a current NVIDIA driver");
  path = binder.path();
  ANYDEV_NVML_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

std::optional<std::string> find_library(const std::string& cuda_path) {
  const std::string name = "libnvidia-ml.so.1";
  return base::find_library({name, cuda_path.substr(0, cuda_path.rfind('/') + 1) + name});
}

}  // namespace anydev::drivers::nvml
