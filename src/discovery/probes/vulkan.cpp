#include "discovery/probes/vulkan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/pci_address.hpp"
#include "base/text.hpp"
#include "discovery/probes/readings.hpp"
#include "drivers/vulkan.hpp"

namespace anydev::discovery {
namespace {

using drivers::vulkan::Api;

template <class Struct>
Struct tagged(VkStructureType type) {
  Struct value{};
  value.sType = type;
  return value;
}

void check(const Api& api, VkResult result) {
  if (result >= VK_SUCCESS) return;
  throw Error(Reason::driver_error, fmt::format("{} gives error {}", api.path, static_cast<int>(result)));
}

// Vulkan's way to list: ask how many, then fill.
template <class Element, class Enumerate>
std::vector<Element> list(const Api& api, Enumerate enumerate) {
  constexpr std::uint32_t most = 4096;
  std::uint32_t count = 0;
  check(api, enumerate(&count, nullptr));
  count = std::min(count, most);
  std::vector<Element> elements(count);
  check(api, enumerate(&count, elements.data()));
  elements.resize(std::min<std::size_t>(count, elements.size()));
  return elements;
}

DeviceClass class_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return DeviceClass::discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return DeviceClass::integrated;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return DeviceClass::virtual_gpu;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return DeviceClass::software;
    default: return DeviceClass::other;
  }
}

Memory read_memory(const Api& api, VkPhysicalDevice device, bool has_budget, bool integrated) {
  auto budget =
      tagged<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  auto properties = tagged<VkPhysicalDeviceMemoryProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
  if (has_budget) properties.pNext = &budget;
  api.memory(device, &properties);

  // An integrated GPU's heaps are parts of one memory. A card's own is its largest; a smaller one is a window on it.
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  const VkPhysicalDeviceMemoryProperties& heaps = properties.memoryProperties;
  for (std::uint32_t at = 0; at < std::min(heaps.memoryHeapCount, VK_MAX_MEMORY_HEAPS); ++at) {
    const VkMemoryHeap& heap = heaps.memoryHeaps[at];
    const std::uint64_t left = budget.heapBudget[at] - std::min(budget.heapBudget[at], budget.heapUsage[at]);
    if (integrated) {
      total += heap.size;
      free += left;
    } else if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0 && heap.size > total) {
      total = heap.size;
      free = left;
    }
  }
  const auto known_total = positive(static_cast<std::int64_t>(total));
  const auto known_free = has_budget && known_total ? std::optional(std::min(free, total)) : std::nullopt;
  return integrated ? shared_memory(known_total, known_free) : Memory{known_total, known_free};
}

DeviceInfo identify(const Api& api, VkPhysicalDevice device) {
  const auto extensions = list<VkExtensionProperties>(api, [&](std::uint32_t* count, VkExtensionProperties* out) {
    return api.extensions(device, nullptr, count, out);
  });
  const auto has = [&](std::string_view name) {
    return std::any_of(extensions.begin(), extensions.end(), [&](const VkExtensionProperties& each) {
      return base::driver_text(each.extensionName) == name;
    });
  };

  auto bus =
      tagged<VkPhysicalDevicePCIBusInfoPropertiesEXT>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
  auto ids = tagged<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  auto properties = tagged<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  properties.pNext = &ids;
  if (has(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) ids.pNext = &bus;
  api.properties(device, &properties);

  DeviceInfo info;
  info.name = base::driver_text(properties.properties.deviceName);
  info.device_class = class_of(properties.properties.deviceType);
  info.vendor_id = properties.properties.vendorID;
  info.product_id = properties.properties.deviceID;
  info.uuid = format_uuid(ids.deviceUUID);
  if (ids.pNext != nullptr) info.pci = base::pci_address(bus.pciDomain, bus.pciBus, bus.pciDevice, bus.pciFunction);

  const bool integrated = info.device_class == DeviceClass::integrated;
  const auto from_kernel = amd_memory(info.pci, integrated);
  info.memory =
      from_kernel ? *from_kernel : read_memory(api, device, has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME), integrated);
  return info;
}

}  // namespace

std::vector<DeviceInfo> vulkan_identities(Inventory& answer) {
  const Api api;
  answer.drivers.push_back({"Vulkan loader", api.path});

  auto application = tagged<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_1;
  auto request = tagged<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  request.pApplicationInfo = &application;
  VkInstance instance = nullptr;
  check(api, api.create_instance(&request, nullptr, &instance));
  const auto destroy = [&](VkInstance made) { api.destroy_instance(made, nullptr); };
  const std::unique_ptr<VkInstance_T, decltype(destroy)> owner(instance, destroy);

  std::vector<DeviceInfo> identities;
  for (VkPhysicalDevice device : list<VkPhysicalDevice>(
           api, [&](std::uint32_t* count, VkPhysicalDevice* out) { return api.devices(instance, count, out); })) {
    identities.push_back(identify(api, device));
  }
  return identities;
}

}  // namespace anydev::discovery
