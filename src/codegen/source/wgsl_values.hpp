#pragma once

// Values and arithmetic in WGSL. Only f32, f64 and bool are held as themselves: see the library for the others.

#include <cstdint>
#include <span>
#include <string>

#include "ir/kernel.hpp"

namespace anydev::codegen::source {

std::string wgsl_constant(ir::Type type, std::uint64_t bits);

/// Between a value and its bits, in a u32 or a `wide`.
std::string wgsl_to_bits(ir::Type type, const std::string& value);
std::string wgsl_from_bits(ir::Type type, const std::string& bits);

/// Drivers' compilers treat floats as real numbers. A value whose bits have been xored with `zero0` or `zero1`, which
/// are zero only when the kernel runs, tells them nothing.
enum class Veil : std::uint8_t {
  /// Enough to keep sums from being reordered or cancelled; a product may still be fused into one.
  sums,
  /// Every operation is done as written.
  operands,
};

std::string wgsl_arithmetic(ir::Op op, ir::Type type, ir::Type operand_type, std::span<const std::string> operands,
                            Veil veil);

}  // namespace anydev::codegen::source
