#include "runtime/hip/context.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace anydev::runtime::hip {
namespace {

std::string driver_library() {
  if (std::optional<std::string> library = driver::find_library()) return *library;
  throw Error(Reason::no_driver, "AMD's HIP runtime, libamdhip64, is not found", "install ROCm 6 or later");
}

}  // namespace

Context::Context(Device device, const DeviceInfo& info) : Context(device, driver::ComputeApi(driver_library()), info) {}

Context::Context(Device device, const driver::ComputeApi& calls, const DeviceInfo& info)
    : cuda_like::Context(device, calls), hip(calls), card_(static_cast<int>(device.index())) {
  check(hip.start(), "starting the driver");
  version_ = hip.version();
  if (version_.major < 6) {
    throw Error(Reason::driver_too_old, fmt::format("{} is older than ROCm 6, which kernels need", hip.path),
                "install ROCm 6 or later, or use the card through Vulkan");
  }
  // Some cards have no UUID.
  const std::string found = hip.pci_address(card_);
  require_identity(found == info.pci, found.empty() ? "absent" : found, info.pci);
}

driver::Result Context::enter(int& hosts_device) const noexcept {
  driver::Result result = hip.current_device(&hosts_device);
  if (result == driver::success && hosts_device != card_) result = hip.set_current_device(card_);
  if (result != driver::success) leave(card_, result);
  return result;
}

void Context::leave(int hosts_device, driver::Result result) const noexcept {
  // HIP keeps a failure until it is asked, and the host program would take ours for one of its own.
  if (result != driver::success && result != drivers::cuda_like::error_not_ready) hip.take_last_error();
  if (hosts_device != card_) hip.set_current_device(hosts_device);
}

std::string Context::describe(driver::Result result) const {
  // A forked child must not call HIP.
  const char* named = result == driver::error_not_initialized ? nullptr : hip.error_name(result);
  return fmt::format("error {}{}", result, named != nullptr ? fmt::format(" ({})", base::printable(named)) : "");
}

void Context::throw_if_own(driver::Result result, const std::string& detail) const {
  if (result != driver::error_no_binary) return;
  throw Error(Reason::unsupported_arch, detail, "install a ROCm that supports the card, or use it through Vulkan");
}

std::uint32_t Context::attribute(int which) const {
  int value = 0;
  call("describing the card", hip.device_attribute, &value, which, card_);
  return static_cast<std::uint32_t>(value);
}

}  // namespace anydev::runtime::hip
