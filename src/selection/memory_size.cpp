#include <cmath>

#include <anydev/device/request.hpp>

#include "base/text.hpp"

namespace anydev {
namespace {

std::optional<double> bytes_in(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "i" || rest == "ib" || rest == "b")) return {};
  return std::pow(rest == "b" ? 1000.0 : 1024.0, power + 1);
}

}  // namespace

std::uint64_t parse_memory_size(std::string_view text) {
  const std::string typed = base::folded(text);
  const std::size_t digits = std::min(typed.find_first_not_of("0123456789."), typed.size());
  const std::string_view unit = base::trim(std::string_view(typed).substr(digits));
  const auto number = base::parse_decimal(typed.substr(0, digits));
  const auto scale = bytes_in(unit);
  const auto refuse = [&](const char* why) {
    return Error(Reason::invalid_argument, base::quote(text) + why, "write it like 8GiB, 1.5GB or 512MiB");
  };

  if (!number || !scale) throw refuse(" is not a memory size");
  // Whoever types 8 or 16000 does not mean bytes.
  if (unit.empty() && *number > 0 && *number < 0x1p20) throw refuse(" needs a unit");
  if (*number * *scale >= 0x1p63) throw refuse(" is more than any machine can address");
  return static_cast<std::uint64_t>(std::ceil(*number * *scale));
}

}  // namespace anydev
