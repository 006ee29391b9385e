#include "drivers/hip.hpp"

#include <cstdlib>
#include <vector>

#include "base/text.hpp"

namespace anydev::drivers::hip {

Api::Api(const std::string& library) {
  const Binder binder(library, "install a current ROCm");
  path = binder.path();
  ANYDEV_HIP_SYMBOLS(ANYDEV_BIND_SYMBOL)
  ANYDEV_HIP_6_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

std::string Api::architecture(int device) const {
  auto* const read = new_properties != nullptr ? new_properties : old_properties;
  const PropertiesLayout layout = new_properties != nullptr ? hip::new_properties : hip::old_properties;
  std::vector<char> properties(4 * layout.size);  // Room for a release that breaks its word and grows it.
  if (read == nullptr || read(properties.data(), device) != success) return {};

  constexpr std::size_t longest = 256;
  const std::string name = base::driver_text({&properties[layout.architecture_offset], longest});
  return name.starts_with("gfx") ? name : "";
}

std::optional<std::string> find_library() {
  std::vector<std::string> folders{""};
  if (const char* root = std::getenv("ROCM_PATH"); root != nullptr && *root == '/') {
    folders.push_back(std::string(base::trim(root)) + "/lib/");
  }
  folders.emplace_back("/opt/rocm/lib/");

  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    for (const char* version : {"7", "6", "5"}) names.push_back(folder + "libamdhip64.so." + version);
  }
  return base::find_library(names);
}

}  // namespace anydev::drivers::hip
