#pragma once

#include <array>
#include <cstdint>

#include "ir/kernel.hpp"

namespace anydev::ir {

using Bits = std::array<std::uint64_t, 3>;

/// The meaning of an arithmetic instruction, for the interpreter and for constant folding. `operand_type` is the first
/// operand's. Maths functions are the C library's, in a wider type.
std::uint64_t evaluate(Op op, Type type, Type operand_type, const Bits& operands, std::uint64_t immediate = 0);

/// The bits of `value`, rounded to a floating-point type.
std::uint64_t real_bits(Type type, double value);
double real_value(Type type, std::uint64_t bits);

/// The value that leaves any other unchanged under `add`, `min`, `max` or a bitwise operation.
std::uint64_t identity_of(Op combine, Type type);

}  // namespace anydev::ir
