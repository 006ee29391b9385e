#include "base/pci_bus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"

namespace anydev::base {
namespace {

std::string render_node_in(const std::string& directory) {
  for (const std::string& name : list_directory(directory)) {
    if (name.starts_with("renderD")) return "/dev/dri/" + name;
  }
  return {};
}

// The database has a line for each vendor, and under it an indented line for each product.
std::string model_name(const BusGpu& gpu) {
  for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"}) {
    const std::string database = read_text(path);
    const std::size_t vendor = database.find(fmt::format("\n{:04x}  ", gpu.vendor));
    if (vendor == std::string::npos) continue;
    const std::string product = fmt::format("\t{:04x}  ", gpu.product);
    for (const auto line : split(std::string_view(database).substr(database.find('\n', vendor + 1) + 1), '\n')) {
      if (line.starts_with(product)) return printable(line.substr(product.size()));
      if (!line.starts_with('\t') && !line.starts_with('#')) break;
    }
  }
  return fmt::format("GPU {:04x}:{:04x}", gpu.vendor, gpu.product);
}

}  // namespace

std::vector<BusGpu> gpus_on_bus() {
  constexpr std::uint64_t display_class = 0x03;
  constexpr std::uint64_t accelerator_class = 0x12;  // AMD's Instinct cards.
  std::vector<BusGpu> gpus;
  for (const std::string& address : list_directory("/sys/bus/pci/devices")) {
    const std::string folder = "/sys/bus/pci/devices/" + address;
    const std::uint64_t device_class = read_number(folder + "/class").value_or(0) >> 16U;
    if (device_class != display_class && device_class != accelerator_class) continue;

    const auto vendor = static_cast<std::uint32_t>(read_number(folder + "/vendor").value_or(0));
    const bool is_others_gpu = (vendor == vendor_nvidia || vendor == vendor_intel) && device_class == display_class;
    if (vendor != vendor_amd && !is_others_gpu) continue;
    gpus.push_back({printable(address), vendor, static_cast<std::uint32_t>(read_number(folder + "/device").value_or(0)),
                    printable(link_target_name(folder + "/driver")), render_node_in(folder + "/drm")});
  }
  return gpus;
}

std::string describe(const BusGpu& gpu) {
  const char* vendor = gpu.vendor == vendor_nvidia ? "NVIDIA" : gpu.vendor == vendor_amd ? "AMD" : "Intel";
  return fmt::format("{} {} at pci:{}", vendor, model_name(gpu), gpu.address);
}

bool has_gpu_node() {
  // NVIDIA's, Tegra's, WSL's, Mali's and Adreno's drivers need no render node.
  constexpr std::array nodes{"/dev/nvidiactl", "/dev/nvgpu", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"};
  return !render_node_in("/dev/dri").empty() || std::any_of(nodes.begin(), nodes.end(), exists);
}

}  // namespace anydev::base
