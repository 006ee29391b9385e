#include "base/pci_address.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace anydev::base {

std::string pci_address(std::uint64_t domain, std::uint64_t bus, std::uint64_t device, std::uint64_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::optional<std::string> canonical_pci_address(std::string_view text) {
  auto parts = split(text, ':');
  if (parts.size() == 2) parts.insert(parts.begin(), "0");
  const auto slot = split(parts.back(), '.');
  if (parts.size() != 3 || slot.size() != 2) return std::nullopt;

  const auto domain = parse_unsigned(parts[0], 16);
  const auto bus = parse_unsigned(parts[1], 16);
  const auto device = parse_unsigned(slot[0], 16);
  const auto function = parse_unsigned(slot[1], 16);
  if (!domain || !bus || !device || !function || *bus > 0xFF || *device > 0x1F || *function > 7) return std::nullopt;
  return pci_address(*domain, *bus, *device, *function);
}

}  // namespace anydev::base
