#include "drivers/vulkan.hpp"

namespace anydev::drivers::vulkan {

Api::Api() {
  const Binder binder(loader, "install a current Vulkan loader");
  path = binder.path();
  ANYDEV_VULKAN_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

}  // namespace anydev::drivers::vulkan
