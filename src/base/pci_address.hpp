#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace anydev::base {

/// "0000:3b:00.0", as the kernel writes it.
std::string pci_address(std::uint64_t domain, std::uint64_t bus, std::uint64_t device, std::uint64_t function);

/// The same from any tool's spelling: in either case, with a longer domain or none.
std::optional<std::string> canonical_pci_address(std::string_view text);

}  // namespace anydev::base
