#include "codegen/llvm/cpu_squares.hpp"

namespace anydev::codegen {

using llvm::Value;

Square transposed(Builder& b, const Square& rows, unsigned lanes) {
  const auto zip = [&](Value* first, Value* second, unsigned unit, unsigned half) {
    llvm::SmallVector<int, 16> sources;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned at = lane % piece_words;
      const unsigned within = unit == 1 ? at / 2 : at % 2;
      sources.push_back(static_cast<int>(at / unit % 2 * lanes + lane - at + 2 * half + within));
    }
    return b.CreateShuffleVector(first, second, sources);
  };
  Square columns{};
  for (unsigned half = 0; half < 2; ++half) {
    Value* upper = zip(rows[0], rows[1], 1, half);
    Value* lower = zip(rows[2], rows[3], 1, half);
    for (unsigned quarter = 0; quarter < 2; ++quarter) columns.at(2 * half + quarter) = zip(upper, lower, 2, quarter);
  }
  return columns;
}

}  // namespace anydev::codegen
