#include "conformance/random/dice.hpp"

#include <cmath>

#include "ir/evaluate.hpp"

namespace anydev::testing::random {

using enum ir::Type;

ir::Type Dice::index_type() { return one_of({u32, u32, u32, i32, i32, u64, i64}); }

ir::Type Dice::number_type() {
  const ir::Type type = one_of({i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f32, f64});
  const bool is_missing = (ir::is_float(type) && !abilities_.ieee_floats) || (type == f64 && !abilities_.f64);
  return is_missing ? number_type() : type;
}

std::uint64_t Dice::number(ir::Type type) {
  if (percent(15)) return bits() & ir::all_ones(type);
  if (ir::is_float(type)) {
    if (percent(85)) return ir::real_bits(type, between(-300, 300) / 4.0);
    const auto size = one_of<double>({0, INFINITY, NAN, 0x1p-24, 0x1p-140, 65520, 0x1p23, 0x1p31, 0x1p32, 0x1p63});
    return ir::real_bits(type, percent(50) ? size : -size);
  }
  if (percent(60)) return between(-3, 40) & ir::all_ones(type);
  const std::uint64_t edge = percent(50) ? ir::largest(type) : std::uint64_t{1} << below(ir::bit_width(type));
  return (edge + between(-2, 2)) & ir::all_ones(type);
}

}  // namespace anydev::testing::random
