#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace anydev::codegen::source {

/// What differs between the languages that kernels are printed in. All of them spell `if`, `for (;;)`, `break`,
/// assignment and the logical operators as C does. Each call gives text: an expression, unless it says otherwise.
class Dialect {
 public:
  virtual ~Dialect() = default;

  /// How deeply loops may nest. Each takes up to two levels of braces.
  virtual int deepest_loops() const = 0;

  /// A statement that names a value.
  virtual std::string define(ir::Type type, std::string_view name, std::string_view value) = 0;
  /// A statement that declares a variable.
  virtual std::string declare(ir::Type type, std::string_view name, std::string_view initial) = 0;

  virtual std::string constant(ir::Type type, std::uint64_t bits) = 0;
  /// Any other leaf.
  virtual std::string leaf(const ir::Instruction& it) = 0;
  /// `operand_type` is the first operand's. The operands are names or constants, so they may be repeated.
  virtual std::string arithmetic(const ir::Instruction& it, ir::Type operand_type,
                                 std::span<const std::string> operands) = 0;

  virtual std::string is_in_range(const ir::Instruction& access, const std::string& index) = 0;
  /// Statements, in a scope of their own, that make an access and assign what it gives to `result`.
  virtual std::string access(const ir::Instruction& it, std::span<const std::string> operands,
                             std::string_view result) = 0;
  /// A statement that notes an access out of range.
  virtual std::string fault() = 0;
  /// A statement.
  virtual std::string fence(const ir::Instruction& it) = 0;

  // Every thread of the block runs these three together.

  /// A statement.
  virtual std::string barrier() = 0;
  /// `value` as a lane of the thread's warp has it. `lane` is below 32, and in the thread's own aligned run of `reach`
  /// lanes, a power of two.
  virtual std::string from_lane(ir::Type type, const std::string& value, const std::string& lane,
                                std::uint32_t reach) = 0;
  virtual std::string in_any_thread(std::string_view condition) = 0;
};

}  // namespace anydev::codegen::source
