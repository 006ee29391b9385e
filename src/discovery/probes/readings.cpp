#include "discovery/probes/readings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/control_group.hpp"
#include "base/text.hpp"
#include "device/name.hpp"
#include "drivers/amdgpu.hpp"

namespace anydev::discovery {
namespace {

std::optional<std::uint64_t> least(std::optional<std::uint64_t> left, std::optional<std::uint64_t> right) {
  return left && right ? std::min(left, right) : left ? left : right;
}

}  // namespace

void read_cards(Inventory& answer, Runtime runtime, std::int64_t count, const std::function<DeviceInfo(Device)>& read) {
  if (constexpr int most_cards = 256; count < 0 || count > most_cards) {
    throw Error(Reason::driver_error, fmt::format("the {} driver claims {} devices", to_string(runtime), count),
                "install the driver again");
  }
  for (std::size_t index = 0; index < static_cast<std::size_t>(count); ++index) {
    const Device device = to_device({{runtime}, index}).value();
    try {
      DeviceInfo& info = answer.devices.emplace_back(read(device));
      if (info.name.empty()) info.name = "unnamed GPU";
    } catch (const Error& error) {
      answer.problems.push_back({device.to_string(), error.reason(),
                                 fmt::format("{} does not answer: {}", device.to_string(), error.detail()),
                                 "look in the kernel's log (dmesg); the card may need a reset", true});
    }
  }
}

std::optional<std::uint64_t> estimate_gflops(int multiprocessors, int lanes, int clock_khz) {
  if (multiprocessors <= 0 || clock_khz <= 0) return std::nullopt;
  return positive(static_cast<std::int64_t>(2e-6 * multiprocessors * lanes * clock_khz));
}

std::string format_uuid(std::span<const unsigned char, 16> bytes) {
  if (std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte == 0; })) return {};
  std::string text = "GPU";
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    text += fmt::format("{}{:02x}", at == 0 || (at >= 4 && at <= 10 && at % 2 == 0) ? "-" : "", bytes[at]);
  }
  return text;
}

Memory shared_memory(std::optional<std::uint64_t> total, std::optional<std::uint64_t> free) {
  const base::MemoryBudget host = base::ControlGroups().memory();
  total = least(total, host.total);
  free = least(free, host.free);
  return {total, free ? least(free, total) : std::nullopt, true};
}

std::optional<Memory> amd_memory(const std::string& pci, bool integrated) {
  const auto pools = drivers::amdgpu::memory(pci);
  if (!pools) return std::nullopt;
  const auto& [vram, gtt] = *pools;
  if (!integrated) return Memory{positive(static_cast<std::int64_t>(vram.total)), vram.free};

  // What the firmware sets aside can be most of the RAM, and more than the host is left with.
  const Memory both = shared_memory(vram.total + gtt.total, gtt.free);
  const std::uint64_t total = std::max(vram.total, both.total.value_or(0));
  return Memory{total, std::min(total, vram.free + both.free.value_or(0)), true};
}

}  // namespace anydev::discovery
