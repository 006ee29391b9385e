#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace anydev::ir {

/// The line that a `print` writes for these operands. Throws `fmt::format_error` if the format does not fit its types.
std::string render(const Message& message, std::span<const std::uint64_t> operands);

/// Whether each width and precision in a format is written out, in at most `most_format_digits`.
bool has_short_fields(std::string_view format);

}  // namespace anydev::ir
