#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ir/kernel.hpp"

namespace anydev::ir {

/// The line that a `print` writes for these operands. Throws `fmt::format_error` if the format does not fit its types.
std::string render(const Message& message, std::span<const std::uint64_t> operands);

}  // namespace anydev::ir
