#include "ir/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/group_product.hpp"

namespace anydev::ir {
namespace {

constexpr auto op_names = std::to_array<std::string_view>({
    "constant",
    "argument",
    "thread_rank",
    "block_index",
    "block_count",
    "length",
    "neg",
    "abs",
    "not",
    "sqrt",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "popcount",
    "leading_zeros",
    "trailing_zeros",
    "cast",
    "bit_cast",
    "add",
    "sub",
    "mul",
    "div",
    "rem",
    "min",
    "max",
    "and",
    "or",
    "xor",
    "shl",
    "shr",
    "eq",
    "ne",
    "lt",
    "le",
    "fma",
    "scale",
    "select",
    "math",
    "load",
    "store",
    "atomic",
    "exchange",
    "compare_exchange",
    "barrier",
    "fence",
    "print",
    "shuffle",
    "ballot",
    "warp_reduce",
    "warp_scan",
    "matrix_load",
    "matrix_product",
    "group_product",
    "start_copy",
    "end_batch",
    "await_copies",
    "variable",
    "get",
    "set",
    "declare",
    "if",
    "else",
    "loop",
    "for_range",
    "break_if",
    "continue_if",
    "exit_if",
    "end",
    "scope",
    "repeat",
    "leave",
    "phi",
});
static_assert(op_names.size() == static_cast<std::size_t>(Op::phi) + 1);

constexpr auto math_names = std::to_array<std::string_view>({
    "exp", "exp2", "expm1", "log",  "log2",  "log10", "log1p", "pow",  "rsqrt", "sin",  "cos",
    "tan", "asin", "acos",  "atan", "atan2", "sinh",  "cosh",  "tanh", "erf",   "erfc",
});
static_assert(math_names.size() == static_cast<std::size_t>(MathFunction::erfc) + 1);

std::string_view name_of(Op op) { return op_names.at(static_cast<std::size_t>(op)); }

std::string memory_name(const Kernel& kernel, std::uint32_t memory) {
  constexpr std::array spaces{"buffer", "shared", "local"};
  return fmt::format("{}{}", spaces.at(static_cast<std::size_t>(kernel.memories[memory].space)), memory);
}

/// Constants are written where they are used.
std::string value_name(const Kernel& kernel, Id id) {
  const Instruction& value = kernel[id];
  if (value.op != Op::constant) return fmt::format("%{}", id);
  if (value.type == Type::boolean) return value.immediate != 0 ? "true" : "false";
  if (value.type == Type::f64) return fmt::format("{}", real_value(value.type, value.immediate));
  if (is_float(value.type)) return fmt::format("{}", static_cast<float>(real_value(value.type, value.immediate)));
  return is_signed(value.type) ? std::to_string(as_signed(value.type, value.immediate))
                               : std::to_string(value.immediate);
}

std::string line_of(const Kernel& kernel, Id id) {
  const Instruction& it = kernel[id];
  std::string text = it.type == Type::none ? "" : fmt::format("%{}: {} = ", id, to_string(it.type));
  text += it.op == Op::math ? math_names.at(it.immediate) : name_of(it.op);
  if (it.op == Op::atomic || it.op == Op::warp_reduce || it.op == Op::warp_scan)
    text += fmt::format(".{}", name_of(it.combine));

  std::vector<std::string> parts;
  parts.reserve(it.operands.size() + 1);
  for (const Id operand : it.operands) parts.push_back(value_name(kernel, operand));
  if (is_access(it.op) || it.op == Op::matrix_load || it.op == Op::start_copy) {
    parts[0] = fmt::format("{}[{}]", memory_name(kernel, it.memory), parts[0]);
    if (it.immediate != 0) parts[0] += fmt::format("+{}", it.immediate);
  }
  if (it.op == Op::group_product) {
    const auto product = GroupProduct::of(it);
    text += fmt::format(".{}.{}x{}.{}{}", product.result, product.columns(), product.depth,
                        product.left_runs_deep ? 'n' : 't', product.right_runs_deep ? 't' : 'n');
    parts[0] = fmt::format("{}[{}]", memory_name(kernel, it.memory), parts[0]);
    parts[1] = fmt::format("{}[{}]", memory_name(kernel, product.right), parts[1]);
  }
  if (it.op == Op::matrix_product || it.op == Op::await_copies) text += fmt::format(".{}", it.immediate);
  if (it.op == Op::length || it.op == Op::declare) parts.push_back(memory_name(kernel, it.memory));
  if (it.op == Op::argument) parts.push_back(fmt::format("+{}", it.immediate));
  if (it.op == Op::block_index || it.op == Op::block_count) parts.emplace_back(1, "xyz"[it.immediate]);
  if (it.op == Op::print) parts.insert(parts.begin(), fmt::format("{:?}", kernel.messages[it.immediate].format));
  if (it.op == Op::fence) parts.emplace_back(it.immediate != 0 ? "device" : "block");
  if (it.op == Op::scope || it.op == Op::leave) parts.push_back(fmt::format("@{}", it.op == Op::scope ? id : it.link));
  if (!parts.empty()) text += fmt::format(" {}", fmt::join(parts, ", "));
  return !it.in_range ? text : text + (it.op == Op::phi ? " (never wraps)" : " (in range)");
}

}  // namespace

std::string_view to_string(Type type) {
  constexpr auto names = std::to_array<std::string_view>(
      {"none", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"});
  return names.at(static_cast<std::size_t>(type));
}

std::string to_string(Location where) { return fmt::format("{}:{}", base::printable(where.file), where.line); }

std::string to_string(const Kernel& kernel) {
  std::string text = fmt::format("kernel {:?}, block {}\n", kernel.name, fmt::join(kernel.block, " x "));
  for (std::uint32_t i = 0; i < kernel.memories.size(); ++i) {
    const Memory& memory = kernel.memories[i];
    text += memory.space == Space::buffer
                ? fmt::format("  {}: argument {}, {}-byte elements{}\n", memory_name(kernel, i), memory.position,
                              memory.element_size, memory.writable ? "" : ", read only")
                : fmt::format("  {}: {} x {}\n", memory_name(kernel, i), memory.count, to_string(memory.type));
  }
  std::size_t depth = 1;
  for (Id id = 0; id < kernel.size(); ++id) {
    const Op op = kernel[id].op;
    if (op == Op::end || op == Op::else_) --depth;
    if (op != Op::constant) text += std::string(2 * depth, ' ') + line_of(kernel, id) + "\n";
    if (opens_region(op) || op == Op::else_) ++depth;
  }
  return text;
}

}  // namespace anydev::ir
