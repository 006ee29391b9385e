#pragma once

#include <vulkan/vulkan_core.h>

#include <string>

#include "drivers/symbols.hpp"

/// The Vulkan loader, which tells what wgpu does not: which card an adapter is, and its memory.
namespace anydev::drivers::vulkan {

inline constexpr const char* loader = "libvulkan.so.1";

#define ANYDEV_VULKAN_SYMBOLS(X)                                                                                \
  X(create_instance, vkCreateInstance, required, decltype(vkCreateInstance))                                    \
  X(destroy_instance, vkDestroyInstance, required, decltype(vkDestroyInstance))                                 \
  X(devices, vkEnumeratePhysicalDevices, required, decltype(vkEnumeratePhysicalDevices))                        \
  X(extensions, vkEnumerateDeviceExtensionProperties, required, decltype(vkEnumerateDeviceExtensionProperties)) \
  X(properties, vkGetPhysicalDeviceProperties2, required, decltype(vkGetPhysicalDeviceProperties2))             \
  X(memory, vkGetPhysicalDeviceMemoryProperties2, required, decltype(vkGetPhysicalDeviceMemoryProperties2))

struct Api {
  Api();

  std::string path;
  ANYDEV_VULKAN_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

}  // namespace anydev::drivers::vulkan
