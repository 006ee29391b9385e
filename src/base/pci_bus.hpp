#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace anydev::base {

inline constexpr std::uint32_t vendor_amd = 0x1002;
inline constexpr std::uint32_t vendor_apple = 0x106B;
inline constexpr std::uint32_t vendor_nvidia = 0x10DE;
inline constexpr std::uint32_t vendor_intel = 0x8086;

/// A GPU as the kernel sees it, with or without a driver.
struct BusGpu {
  std::string address;
  std::uint32_t vendor = 0;
  std::uint32_t product = 0;
  /// Empty if none is bound.
  std::string kernel_driver;
  /// "/dev/dri/renderD128"; empty if the kernel made none.
  std::string render_node;
};

/// NVIDIA's, AMD's and Intel's. The display chips of servers and virtual machines cannot compute, and are left out.
std::vector<BusGpu> gpus_on_bus();

/// "NVIDIA TU104GL [Tesla T4] at pci:0000:3b:00.0"; the ids stand in for the model where no database names it.
std::string describe(const BusGpu& gpu);

/// Whether there is a device node of any GPU, on a bus or not.
bool has_gpu_node();

}  // namespace anydev::base
