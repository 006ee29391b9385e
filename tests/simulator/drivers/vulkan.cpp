// libvulkan.so.1

#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <cstring>

#include "adapters.hpp"

struct VkPhysicalDevice_T : simulated::Adapter {};

struct VkInstance_T {
  std::vector<VkPhysicalDevice_T> devices;
};

VkResult vkCreateInstance(const VkInstanceCreateInfo* /*request*/, const VkAllocationCallbacks* /*allocator*/,
                          VkInstance* instance) {
  if (simulated::fails(__func__)) return VK_ERROR_OUT_OF_HOST_MEMORY;
  *instance = new VkInstance_T;
  for (const simulated::Adapter& adapter : simulated::adapters_on("vulkan")) (*instance)->devices.push_back({adapter});
  return VK_SUCCESS;
}

void vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks* /*allocator*/) { delete instance; }

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  if (simulated::fails(__func__)) return VK_ERROR_OUT_OF_HOST_MEMORY;
  *count = instance->devices.size();
  for (uint32_t at = 0; devices != nullptr && at < *count; ++at) devices[at] = &instance->devices[at];
  return VK_SUCCESS;
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* /*layer*/, uint32_t* count,
                                              VkExtensionProperties* extensions) {
  if (simulated::fails(__func__)) return VK_ERROR_OUT_OF_HOST_MEMORY;
  std::vector<const char*> names;
  if (!device->card->text("pci").empty()) names.push_back(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  if (device->card->number("budget") != 0) names.push_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  *count = names.size();
  for (uint32_t at = 0; extensions != nullptr && at < *count; ++at)
    std::strcpy(extensions[at].extensionName, names[at]);
  return VK_SUCCESS;
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  const simulated::Section& card = *device->card;
  card.copy_text("name", properties->properties.deviceName, VK_MAX_PHYSICAL_DEVICE_NAME_SIZE);
  properties->properties.vendorID = card.number("vendor");
  properties->properties.deviceID = card.number("product");
  const std::map<std::string, VkPhysicalDeviceType> types{{"discrete", VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU},
                                                          {"integrated", VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU},
                                                          {"virtual", VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU},
                                                          {"software", VK_PHYSICAL_DEVICE_TYPE_CPU}};
  properties->properties.deviceType = types.at(card.text("class"));

  for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next != nullptr; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES) {
      auto& ids = *reinterpret_cast<VkPhysicalDeviceIDProperties*>(next);
      card.copy_uuid("uuid", ids.deviceUUID);
      // AMD's drivers each make up their own.
      if (card.number("vendor") == 0x1002) ids.deviceUUID[15] = device->driver.front();
    } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
      auto& bus = *reinterpret_cast<VkPhysicalDevicePCIBusInfoPropertiesEXT*>(next);
      std::sscanf(card.text("pci").c_str(), "%x:%x:%x.%x", &bus.pciDomain, &bus.pciBus, &bus.pciDevice,
                  &bus.pciFunction);
    }
  }
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* properties) {
  VkPhysicalDeviceMemoryProperties& memory = properties->memoryProperties;
  memory.memoryHeapCount = device->card->text("class") == "discrete" ? 3 : 1;
  memory.memoryHeaps[0] = {device->card->bytes("total"), VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
  memory.memoryHeaps[1] = {VkDeviceSize{96} << 30U, 0};
  memory.memoryHeaps[2] = {VkDeviceSize{256} << 20U, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
  if (auto* budget = static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(properties->pNext)) {
    budget->heapBudget[0] = device->card->bytes("free");
  }
}
