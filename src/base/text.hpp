#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace anydev::base {

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
/// Trimmed and in lower case: the form in which typed words are compared.
std::string folded(std::string_view text);
/// Empty pieces are kept, so there is always one.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// The whole text must be digits.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);
/// The number at the start of "4(x2)" or "512 kB".
std::optional<std::uint64_t> leading_unsigned(std::string_view text);
/// A finite number that is not negative, in any locale.
std::optional<double> parse_decimal(std::string_view text);
/// The number after `key` in lines of "key value".
std::optional<std::uint64_t> keyed_number(std::string_view lines, std::string_view key);

/// Whether an environment variable is set to anything but "", "0", "false", "no" or "off", in any case.
bool is_switched_on(const char* variable);

/// Valid UTF-8 on one line that cannot steer a terminal: other bytes become `\xNN`.
std::string printable(std::string_view text);
/// The same of a driver's buffer, which it may not have ended with a zero; trimmed.
std::string driver_text(std::span<const char> buffer);
/// For a message: printable, cut to a sane length, in quotes.
std::string quote(std::string_view text);
/// "15.0 GiB".
std::string format_bytes(std::uint64_t bytes);
/// "1 GPU", "2 GPUs".
std::string counted(std::size_t count, std::string_view noun);

/// The inverse of `to_string`, for an enum that counts from 0 to `last`.
template <class Enum>
std::optional<Enum> enum_named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return std::nullopt;
}

/// The `to_string` of each, joined by commas.
template <class Range>
std::string join_names(const Range& range) {
  std::vector<std::string> names;
  names.reserve(range.size());
  for (const auto& value : range) names.emplace_back(to_string(value));
  return join(names);
}

}  // namespace anydev::base
