#include "drivers/hip.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/pci_bus.hpp"
#include "base/text.hpp"
#include "discovery/masks.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/probes/readings.hpp"
#include "discovery/problems.hpp"
#include "drivers/amdgpu.hpp"

namespace anydev::discovery {
namespace {

namespace hip = drivers::hip;
using Nodes = std::vector<drivers::amdgpu::Node>;

constexpr const char* pass_in = "docker run --device /dev/kfd --device /dev/dri";

Problem start_up_problem(const hip::Api& api, hip::Result result, const Nodes& nodes) {
  if (result == hip::error_not_initialized) {
    return {"hip", Reason::forked_after_init, "HIP cannot start, as happens after a fork of a process that used it",
            "open devices after forking, or start workers with exec", !nodes.empty()};
  }
  if (auto problem = access_problem("hip", "/dev/kfd", !nodes.empty(), pass_in)) return *problem;
  // A container is often given only some of the cards, so one that opens clears them all.
  const auto denial = [](const auto& node) { return access_problem("hip", node.render_node, true, pass_in); };
  if (!nodes.empty() && std::all_of(nodes.begin(), nodes.end(), denial)) return *denial(nodes.front());

  const std::string said = fmt::format("{} gives error {}", api.path, result);
  if (result != hip::error_no_device && result != hip::error_invalid_device) {
    return {"hip", Reason::driver_error, "HIP cannot start: " + said,
            "check that ROCm and the kernel's amdgpu module match, and look in the kernel's log (dmesg)",
            !nodes.empty()};
  }
  // "Invalid device" with no GPU in the kernel is the layer beneath failing to start, which no mask causes.
  auto hidden = hidden_by_masks(Runtime::hip, read_settings().variables);
  if (hidden && (result == hip::error_no_device || !nodes.empty())) {
    hidden->blocks_gpu = !nodes.empty();
    return *hidden;
  }
  if (nodes.empty()) {
    return {
        "hip", Reason::no_such_device, "HIP finds no GPU: " + said,
        fmt::format("load the kernel's driver (modprobe amdgpu); in a container, pass the device in ({})", pass_in)};
  }
  return {"hip", Reason::unsupported_arch,
          fmt::format("the kernel has a {} GPU, but HIP does not take it: {}", nodes.front().architecture, said),
          "install a ROCm that supports it, or use it through Vulkan", true};
}

// "gfx90a:xnack-" is 0x90a.
std::uint64_t chip_of(std::string_view architecture) {
  const std::string_view processor = base::split(architecture, ':').front();
  return base::parse_unsigned(processor.substr(std::min<std::size_t>(3, processor.size())), 16).value_or(0);
}

// Before ROCm 6, HIP does not always say that an APU is one.
bool is_apu(std::uint64_t chip) {
  constexpr std::array chips{0x902, 0x909, 0x90C, 0x1033, 0x1035, 0x1036, 0x1037, 0x1103};
  return std::ranges::contains(chips, static_cast<int>(chip)) || chip >> 4U == 0x115;
}

// Packed f16 came with Vega. bf16 is in the matrix units of CDNA, and of RDNA from its third generation.
DTypeSupport dtypes_of(std::uint64_t chip) {
  const bool is_cdna = chip == 0x908 || chip == 0x90A || (chip >= 0x940 && chip < 0x1000);
  return {.f16 = chip >= 0x900   ? Support::native
                 : chip >= 0x800 ? Support::slow
                                 : Support::emulated,
          .bf16 = is_cdna || chip >= 0x1100 ? Support::native : Support::emulated};
}

std::string read_uuid(const hip::Api& api, int index) {
  hip::Uuid id{};
  if (api.device_uuid == nullptr || api.device_uuid(&id, index) != hip::success) return {};
  // A card that has none says "XX".
  const std::string text = base::lower(base::driver_text(id.text));
  return text.size() == id.text.size() && base::parse_unsigned(text, 16) > 0U ? "GPU-" + text : "";
}

DeviceInfo describe_card(const hip::Api& api, Device device, const Nodes& nodes, const std::string& driver) {
  const auto index = static_cast<int>(device.index());
  const auto check = [](hip::Result result) {
    if (result != hip::success) throw Error(Reason::driver_error, fmt::format("error {}", result));
  };
  const auto attribute = [&](int which) {
    int value = 0;
    return api.device_attribute(&value, which, index) == hip::success ? value : 0;
  };
  std::array<char, 256> name{};
  check(api.device_name(name.data(), name.size(), index));
  std::size_t bytes = 0;
  check(api.device_memory(&bytes, index));

  DeviceInfo info;
  info.name = base::driver_text(name);
  info.uuid = read_uuid(api, index);
  info.pci = api.pci_address(index);
  // Its memory, its users and its leases are all found by the address.
  if (info.pci.empty() && api.device_pci_address != nullptr) throw Error(Reason::driver_error, "it has no PCI address");
  info.vendor_id = base::vendor_amd;
  info.architecture = api.architecture(index);

  // The runtime's architecture is what code must be built for; the kernel's is what the chip can do.
  std::uint64_t chip = chip_of(info.architecture);
  const auto node = std::find_if(nodes.begin(), nodes.end(), [&](const auto& each) { return each.pci == info.pci; });
  if (node != nodes.end() && !node->architecture.empty()) {
    chip = chip_of(node->architecture);
    info.product_id = node->product_id;
    if (info.architecture.empty()) info.architecture = node->architecture;
  }

  if (node != nodes.end()) info.processes = drivers::amdgpu::users(*node, least_working_memory);

  int says_integrated = 0;
  check(api.device_attribute(&says_integrated, hip::attribute_integrated, index));
  const bool integrated = says_integrated == 1 || is_apu(chip);
  const auto total = positive(static_cast<std::int64_t>(bytes));
  info.device_class = integrated ? DeviceClass::integrated : DeviceClass::discrete;
  info.memory = integrated ? shared_memory(total, {}) : Memory{total, {}};
  // The kernel's figures are the whole card's, of which HIP may show a partition.
  if (const auto memory = amd_memory(info.pci, integrated);
      memory && (integrated || memory->total < bytes + bytes / 2)) {
    info.memory = *memory;
  }
  // RDNA counts pairs of compute units.
  info.gflops = estimate_gflops(attribute(hip::attribute_multiprocessors), chip >= 0x1000 ? 128 : 64,
                                attribute(hip::attribute_clock_khz));
  const Features features{true, true, positive(attribute(hip::attribute_block_size)),
                          positive(attribute(hip::attribute_shared_memory)), info.memory.total};
  info.routes = {{device, info.device_class, dtypes_of(chip), features, driver}};
  return info;
}

Inventory ask(const Question& question) {
  const hip::Api api(question.library);
  const Nodes nodes = drivers::amdgpu::nodes();
  int count = 0;
  hip::Result result = api.start();
  if (result == hip::success) result = api.device_count(&count);
  if (result == hip::success && count == 0) result = hip::error_no_device;

  const hip::Version release = result == hip::success ? api.version() : hip::Version{};
  const std::string version = release.major > 0 ? fmt::format("{}.{}", release.major, release.minor) : "";
  Inventory answer;
  answer.drivers.push_back({"HIP", api.path, version});

  if (result != hip::success) {
    answer.problems = {start_up_problem(api, result, nodes)};
  } else {
    const std::string driver(base::trim("HIP " + version));
    read_cards(answer, Runtime::hip, count, [&](Device device) { return describe_card(api, device, nodes, driver); });
  }
  return answer;
}

}  // namespace

const Probe hip_probe{{Runtime::hip},
                      hip::find_library,
                      "AMD's HIP runtime (libamdhip64) was not found",
                      "install ROCm, or a Vulkan driver (mesa-vulkan-drivers)",
                      ask};

}  // namespace anydev::discovery
