#include "discovery/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.hpp"
#include "discovery/masks.hpp"
#include "discovery/problems.hpp"

namespace anydev::discovery {
namespace {

using base::BusGpu;

struct Vendor {
  std::uint32_t id;
  Runtime runtime;
};

constexpr auto vendors = std::to_array<Vendor>({
    {base::vendor_nvidia, Runtime::cuda},
    {base::vendor_amd, Runtime::hip},
    {base::vendor_intel, Runtime::wgpu},
});

// The one that is about the whole runtime, or null.
Problem* problem_of(Inventory& inventory, Runtime runtime) {
  const auto found = std::find_if(inventory.problems.begin(), inventory.problems.end(),
                                  [&](const Problem& problem) { return problem.subject == to_string(runtime); });
  return found != inventory.problems.end() ? &*found : nullptr;
}

// For when the vendor's runtime cannot say: reads a mask as it would, with the cards in the order of the bus.
std::vector<DeviceInfo*> shown_by(const Mask& mask, const std::vector<DeviceInfo*>& cards) {
  std::vector<DeviceInfo*> shown;
  for (const std::string_view piece : base::split(mask.value, ',')) {
    const std::string entry = base::folded(piece);
    std::vector<DeviceInfo*> named;
    for (std::size_t index = 0; index < cards.size(); ++index) {
      const bool by_uuid = entry.starts_with("gpu-") && base::lower(cards[index]->uuid).starts_with(entry);
      if (by_uuid || parse_index(entry) == index) named.push_back(cards[index]);
    }
    if (named.size() != 1) break;
    shown.push_back(named.front());
  }
  return shown;
}

void mark_hidden_of(Inventory& inventory, const Vendor& vendor) {
  const Problem* problem = problem_of(inventory, vendor.runtime);
  Variables variables = inventory.variables;
  const bool absent =
      problem != nullptr && (problem->reason == Reason::no_driver || problem->reason == Reason::not_linked);
  // NVIDIA's variable bears on AMD's cards only by way of HIP.
  if (absent && vendor.runtime == Runtime::hip) variables.erase("CUDA_VISIBLE_DEVICES");
  const auto masks = masks_of(vendor.runtime, variables);
  if (masks.empty()) return;

  std::vector<DeviceInfo*> shown;
  if (problem != nullptr && problem->reason != Reason::hidden) {
    for (DeviceInfo& info : inventory.devices) {
      if (info.vendor_id == vendor.id && info.is_gpu() && !info.may_be_duplicate) shown.push_back(&info);
    }
    std::sort(shown.begin(), shown.end(),
              [](auto* left, auto* right) { return std::tie(left->pci, left) < std::tie(right->pci, right); });
    for (const Mask& mask : masks) shown = shown_by(mask, shown);
  }

  for (DeviceInfo& info : inventory.devices) {
    const Device device = info.routes.front().device;
    if (info.vendor_id != vendor.id || !info.is_gpu() || !device.is_wgpu() || std::ranges::contains(shown, &info))
      continue;
    info.unavailable = hidden_by_masks(vendor.runtime, variables, info.name);
    info.unavailable->subject = device.to_string();
  }
}

bool is_reached(const BusGpu& gpu, const Inventory& inventory) {
  return std::any_of(inventory.devices.begin(), inventory.devices.end(), [&](const DeviceInfo& info) {
    return info.pci == gpu.address || (info.pci.empty() && info.vendor_id == gpu.vendor && !info.may_be_duplicate);
  });
}

std::string describe_all(const std::vector<BusGpu>& gpus) {
  return describe(gpus.front()) + (gpus.size() > 1 ? fmt::format(" (and {} more)", gpus.size() - 1) : "");
}

// The vendor's runtime works, and does not show these.
void add_not_shown(Inventory& inventory, Runtime runtime, const std::vector<BusGpu>& gpus) {
  const std::string names = describe_all(gpus);
  Problem problem = hidden_by_masks(runtime, inventory.variables, names)
                        .value_or(Problem{"", Reason::hidden,
                                          fmt::format("{} does not show {} to this process", to_string(runtime), names),
                                          "a container or a scheduler may be keeping it for others"});
  problem.subject = "pci:" + gpus.front().address;
  inventory.problems.push_back(problem);
}

void add_unreached_of(Inventory& inventory, const Answers& answers, Runtime runtime, std::vector<BusGpu> gpus) {
  const bool asked_vulkan = answers.contains({Runtime::wgpu, GraphicsApi::vulkan});
  const Problem* known = problem_of(inventory, runtime);
  const bool lacks_own_runtime = runtime == Runtime::wgpu || (known != nullptr && known->reason == Reason::no_driver);
  if (asked_vulkan && lacks_own_runtime && runtime != Runtime::cuda) {
    // No driver could help while the card's node does not open.
    std::erase_if(gpus, [&](const BusGpu& gpu) {
      if (gpu.render_node.empty()) return false;
      auto denial = access_problem("pci:" + gpu.address, gpu.render_node, true, "docker run --device /dev/dri");
      if (!denial) return false;
      denial->detail = fmt::format("{} is present, but {}", describe(gpu), denial->detail);
      inventory.problems.push_back(*denial);
      return true;
    });
  }
  if (gpus.empty()) return;

  const auto answer = answers.find({runtime});
  if (Problem* problem = problem_of(inventory, runtime)) {
    problem->detail = fmt::format("{} is present, but {}", describe_all(gpus), problem->detail);
    problem->blocks_gpu = true;
    if (problem->reason == Reason::no_such_device) problem->reason = Reason::no_driver;
  } else if (answer != answers.end()) {
    // A card that fails has its problem already.
    if (answer->second.problems.empty()) add_not_shown(inventory, runtime, gpus);
  } else if (asked_vulkan) {
    inventory.problems.push_back(
        {"pci:" + gpus.front().address, Reason::no_driver,
         describe_all(gpus) + " is present, but no Vulkan driver reaches it",
         runtime == Runtime::cuda ? "install NVIDIA's driver with its Vulkan part, and the loader (libvulkan1)"
                                  : "install Mesa's Vulkan drivers (mesa-vulkan-drivers) and the loader (libvulkan1)",
         true});
  }
}

}  // namespace

void mark_hidden(Inventory& inventory, const Answers& answers) {
  for (const Vendor& vendor : vendors) {
    if (answers.contains({vendor.runtime})) mark_hidden_of(inventory, vendor);
  }
}

void add_unreached(Inventory& inventory, const Answers& answers, const std::vector<BusGpu>& bus) {
  for (const Vendor& vendor : vendors) {
    std::vector<BusGpu> gpus;
    for (const BusGpu& gpu : bus) {
      if (gpu.vendor != vendor.id || is_reached(gpu, inventory)) continue;
      if (gpu.kernel_driver != "vfio-pci") {
        gpus.push_back(gpu);
      } else {
        inventory.problems.push_back(
            {"pci:" + gpu.address, Reason::hidden, describe(gpu) + " is set aside for a virtual machine (vfio-pci)"});
      }
    }
    add_unreached_of(inventory, answers, vendor.runtime, gpus);
  }
}

}  // namespace anydev::discovery
