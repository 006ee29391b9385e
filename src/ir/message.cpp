#include "ir/message.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "ir/evaluate.hpp"
#include "ir/limits.hpp"

namespace anydev::ir {

std::string render(const Message& message, std::span<const std::uint64_t> operands) {
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Type type = message.types[i];
    if (type == Type::boolean) {
      values.push_back(operands[i] != 0);
    } else if (type == Type::f64) {
      values.push_back(real_value(type, operands[i]));
    } else if (is_float(type)) {
      values.push_back(static_cast<float>(real_value(type, operands[i])));
    } else if (is_signed(type)) {
      values.push_back(as_signed(type, operands[i]));
    } else {
      values.push_back(operands[i]);
    }
  }
  return fmt::vformat(message.format, values) + "\n";
}

bool has_short_fields(std::string_view format) {
  for (std::size_t open = format.find('{'); open != std::string_view::npos; open = format.find('{', open + 2)) {
    if (format.substr(open).starts_with("{{")) continue;
    std::uint32_t digits = 0;
    for (const char letter : format.substr(open + 1, format.find('}', open) - open - 1)) {
      digits = letter >= '0' && letter <= '9' ? digits + 1 : 0;
      if (letter == '{' || digits > most_format_digits) return false;
    }
  }
  return true;
}

}  // namespace anydev::ir
