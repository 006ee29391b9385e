#include "ir/message.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "ir/evaluate.hpp"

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

}  // namespace anydev::ir
