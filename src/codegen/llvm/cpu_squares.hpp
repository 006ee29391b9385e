#pragma once

#include <array>

#include "codegen/llvm/arithmetic.hpp"
#include "codegen/llvm/read_ahead.hpp"

namespace anydev::codegen {

using Square = std::array<llvm::Value*, piece_words>;

/// Transposes each 4 x 4 square of words, by shuffles that stay within 128 bits, which every instruction set has.
Square transposed(Builder& b, const Square& rows, unsigned lanes);

}  // namespace anydev::codegen
