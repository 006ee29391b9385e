#include "conformance/random/plan.hpp"

#include <algorithm>
#include <cstring>

namespace anydev::testing::random {
namespace {

using ir::Op;
using std::uint32_t;
using Size = std::array<uint32_t, 3>;

Size choose_block(Dice& dice) {
  const auto side = [&] { return dice.one_of<uint32_t>({1, 2, 3, 4, 4, 5, 8, 8, 12, 16}); };
  switch (dice.below(10)) {
    case 0: return {dice.below(140) + 1, 1, 1};
    case 1: return {dice.one_of<uint32_t>({1, 3, 8, 17, 33, 48, 65, 100, 200}), 1, 1};
    case 2:
    case 3: return {side(), side(), 1};
    case 4: return {dice.one_of<uint32_t>({8, 16, 24, 32, 64}), dice.below(4) + 2, 1};
    case 5: return {side(), dice.below(4) + 1, dice.below(3) + 2};
    default: return {dice.one_of<uint32_t>({16, 32, 64, 64, 96, 128, 128, 192, 256}), 1, 1};
  }
}

std::vector<std::byte> choose_contents(Dice& dice, const ArrayPlan& array, Use use) {
  std::vector<std::byte> bytes(std::size_t{array.count} * array.element_size);
  const bool ascending = dice.percent(25);
  for (std::size_t element = 0; element < array.count; ++element) {
    for (const Field& field : array.fields) {
      // Sums of floats are the same in any order only while they are small whole numbers.
      if (use == Use::tally && ir::is_float(field.type)) continue;
      const std::uint64_t bits = ascending && dice.percent(98) ? element : dice.number(field.type);
      std::memcpy(&bytes[element * array.element_size + field.offset], &bits, ir::byte_size(field.type));
    }
  }
  return bytes;
}

}  // namespace

Ownership::Ownership(Dice& dice, uint32_t threads)
    : slots(dice.one_of<uint32_t>({1, 1, 1, 2, 2, 3, 4, 5})),
      planar(dice.percent(40)),
      reversed(dice.percent(25)),
      flipped(dice.percent(20) ? dice.one_of<uint32_t>({1, 3, 4, 8, 16, 21}) : 0),
      span(flipped != 0 ? (threads + 31) / 32 * 32 : threads),
      offset(dice.one_of({0, 0, 0, 1, 16, -1, -5})),
      by_rows(dice.percent(50)) {}

uint32_t Ownership::extent() const { return span * slots + std::max(offset, 0); }

ArrayPlan::ArrayPlan(Dice& dice, std::span<const uint32_t> field_sizes, uint32_t threads)
    : ownership(dice, threads),
      count(ownership.extent() - (dice.percent(40) ? dice.below(std::min(ownership.extent(), 20U)) : 0)) {
  for (const uint32_t size : field_sizes) {
    ir::Type type = dice.number_type();
    while (ir::byte_size(type) != size) type = dice.number_type();
    fields.push_back({type, element_size});
    element_size += size;
  }
  has_atomics = fields.size() == 1 && (element_size == 4 || (element_size == 8 && dice.abilities().atomics64));
  combine = ir::is_float(fields[0].type)
                ? Op::add
                : dice.one_of({Op::add, Op::add, Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor});
}

Plan::Plan(std::uint64_t seed, Abilities abilities, const std::vector<std::vector<uint32_t>>& elements)
    : dice(seed, abilities),
      block(choose_block(dice)),
      blocks(dice.one_of<Size>({{1, 1, 1}, {2, 1, 1}, {3, 1, 1}, {2, 2, 1}, {1, 2, 2}})),
      recklessness(dice.one_of<uint32_t>({0, 0, 0, 5, 15, 60})),
      checked(recklessness != 0 || dice.percent(75)),
      small_argument(dice.below(threads() + 2)),
      large_argument(dice.number(ir::Type::u64)) {
  for (const std::vector<uint32_t>& field_sizes : elements) {
    const ArrayPlan array(dice, field_sizes, threads());
    const Use use = dice.one_of({Use::read, Use::read, Use::own, Use::own, Use::mark,  //
                                 array.has_atomics ? Use::tally : Use::mark});
    buffers.push_back({array, use, choose_contents(dice, array, use)});
  }
}

}  // namespace anydev::testing::random
