#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace anydev::base {
namespace {

// Marks that turn the direction of writing, break the line, or take no room: each can make text read as another.
bool is_unseen(std::uint32_t code) {
  return code == 0x061C || code == 0x200B || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2060 && code <= 0x206F) || code == 0xFEFF;
}

// The length of the printable character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;

  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  std::uint32_t code = byte(0) & (0x7FU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte(at) & 0x3FU);
  }
  // The least for two bytes leaves out the C1 controls.
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0xA0, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least.at(length) && code <= 0x10FFFF && !surrogate && !is_unseen(code) ? length : 0;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string folded(std::string_view text) { return lower(trim(text)); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string result;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) result += separator;
    result += piece;
  }
  return result;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> leading_unsigned(std::string_view text) {
  text = trim(text);
  return parse_unsigned(text.substr(0, text.find_first_not_of("0123456789")));
}

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  // Apple's library has no from_chars for floats.
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  const bool whole = !text.starts_with('+') && stream >> std::noskipws >> value && stream.eof();
  return whole && std::isfinite(value) && value >= 0 ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> keyed_number(std::string_view lines, std::string_view key) {
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with(key) && line.substr(key.size()).starts_with(' ')) {
      return leading_unsigned(line.substr(key.size()));
    }
  }
  return std::nullopt;
}

bool is_switched_on(const char* variable) {
  const char* setting = std::getenv(variable);
  return setting != nullptr && !std::ranges::contains(std::array{"", "0", "false", "no", "off"}, folded(setting));
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string driver_text(std::span<const char> buffer) {
  const std::string_view text(buffer.data(), buffer.size());
  return printable(trim(text.substr(0, text.find('\0'))));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string shown = printable(text.substr(0, longest));
  // A pasted no-break space would pass for a blank, and hide what is wrong.
  for (std::size_t at = 0; (at = shown.find("\xC2\xA0", at)) != std::string::npos;) shown.replace(at, 2, "\\xc2\\xa0");
  return fmt::format("\"{}{}\"", shown, text.size() > longest ? "..." : "");
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < units.size(); ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, units.at(unit));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace anydev::base
