#include "tensor/sweep.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "tensor/loops.hpp"
#include "tensor/shape.hpp"

namespace anydev::tensor {
namespace {

/// What a thread of the CPU takes at a time: a few microseconds' work.
constexpr std::int64_t cpu_block_elements = 16384;
constexpr std::int64_t gpu_piece = 8192;
constexpr std::int64_t across_piece = 128;
/// Each element of a piece is a stream through memory, and a CPU reads ahead in only about 32. That matters for a
/// tensor that outgrows the cores' own caches.
constexpr std::int64_t cpu_streamed_piece = 24;
constexpr std::size_t cached_bytes = 8 << 20;
/// Of a line that is far apart in memory, so that the next lines find it in the cache.
constexpr std::int64_t cpu_strided_piece = 64;
/// Lines shorter than this leave most of a warp idle.
constexpr std::int64_t shortest_line = 16;
constexpr std::int64_t packs_in_one_turn = 4;
constexpr std::int64_t most_blocks = 1 << 30;

bool is_total(Use use) { return use == Use::read_total || use == Use::write_total; }

Step step_of(const Loop& loop, std::size_t operand) {
  return loop.size == 1 || loop.strides[operand] == 1 ? Step::unit
         : loop.strides[operand] == 0                 ? Step::none
                                                      : Step::any;
}

/// The widest pack that every operand which runs along the line allows.
std::int64_t choose_pack(const SweepForm& form, std::span<const Tensor* const> operands, const Loop& along,
                         const Loops& outer, std::size_t access_bytes) {
  std::size_t widest = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (form.operands[i].step == Step::unit) widest = std::max(widest, size_of(form.operands[i].dtype));
  }
  const auto pack = static_cast<std::int64_t>(widest == 0 ? 1 : std::min<std::size_t>(access_bytes / widest, 8));
  bool fits = along.size % pack == 0;
  for (std::size_t i = 0; i < operands.size(); ++i)
    fits &= form.operands[i].step != Step::unit || (outer.divisible(i, pack) && starts_on_a_pack(*operands[i], pack));
  return fits ? pack : 1;
}

std::uint32_t choose_block(const Properties& device, const Walk& walk, std::int64_t packs, std::int64_t lines) {
  constexpr std::uint32_t large = 256;
  if (walk.across) return device.vector_lanes != 0 ? 64 : 128;
  if (walk.in_passes && device.vector_lanes == 0) {
    const std::uint32_t enough = packs <= 32 * packs_in_one_turn      ? 32
                                 : packs <= 128 * packs_in_one_turn   ? 128
                                 : packs <= large * packs_in_one_turn ? large
                                                                      : 2 * large;
    return std::min(enough, std::bit_floor(device.max_block_size));
  }
  const bool short_lines = packs <= large && (walk.axis || lines > 1);
  return device.vector_lanes != 0 || walk.by_warps || short_lines
             ? k::warp_size
             : std::min(large, std::bit_floor(device.max_block_size));
}

}  // namespace

Walk walk_along(const Tensor& x, std::size_t axis) {
  const std::int64_t length = x.shape()[axis];
  std::int64_t finer = 1;
  for (std::size_t other = 0; other < x.rank(); ++other) {
    if (x.strides()[other] != 0 && std::abs(x.strides()[other]) < std::abs(x.strides()[axis]))
      finer *= x.shape()[other];
  }
  const bool across = (length < shortest_line ? x.size() / length : finer) >= shortest_line;
  const bool on_cpu = x.client().properties().vector_lanes != 0;
  const bool streams = on_cpu && std::cmp_greater(x.size(), cached_bytes / size_of(x.dtype()));
  const std::int64_t piece = across   ? (streams ? cpu_streamed_piece : across_piece)
                             : on_cpu ? cpu_block_elements
                                      : gpu_piece;
  // A second pass is not worth it for two pieces.
  return {.axis = axis, .across = across, .piece = length <= 2 * piece ? length : piece};
}

void Sweep::add(const Tensor& operand, Use use) {
  add(operand, is_total(use) ? operand.strides() : broadcast_strides(operand.shape(), operand.strides(), shape_), use);
}

void Sweep::add(const Tensor& operand, const Shape& strides, Use use) {
  const std::size_t number = form_.operand_count++;
  form_.operands.at(number) = {operand.dtype(), use, Step::none};
  operands_[number] = &operand;
  strides_[number] = strides;
}

std::pair<std::int64_t, std::uint32_t> Sweep::pass(const Walk& walk) {
  const Properties& device = client_.properties();
  const std::span operands = std::span(operands_).first(form_.operand_count);
  Loops outer(shape_, std::span(strides_).first(operands.size()), walk.axis);
  Loop along = walk.axis ? Loop{shape_[*walk.axis], {}} : outer.take_for_lanes();
  for (std::size_t i = 0; walk.axis && i < operands.size(); ++i) along.strides[i] = strides_[i][*walk.axis];
  const Loop lanes = walk.across ? outer.take_for_lanes() : Loop{1, {}};

  form_.across = walk.across;
  form_.on_cpu = device.vector_lanes != 0;
  form_.wide = needs_64_bits(count_of(shape_)) || needs_64_bits(walk.counts_to);
  bool far_apart = false;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    OperandForm& operand = form_.operands[i];
    operand.step = walk.across ? step_of(lanes, i) : is_total(operand.use) ? Step::none : step_of(along, i);
    form_.wide |= needs_64_bits(*operands[i]);
    far_apart |= operand.step == Step::any && std::abs(along.strides[i]) >= shortest_line;
  }
  const bool may_pack = device.wide_access_bytes != 0 && walk.may_pack && !walk.across && !walk.by_warps;
  const std::int64_t pack = may_pack ? choose_pack(form_, operands, along, outer, device.wide_access_bytes) : 1;
  form_.pack = static_cast<std::uint8_t>(pack);
  const int pack_bits = std::countr_zero(form_.pack);
  const std::int64_t packs = along.size >> pack_bits;
  // A CPU overlaps turns by itself, unless they add to one sum.
  form_.unroll = walk.across ? 4 : form_.on_cpu ? (walk.axis ? 2 : 1) : pack > 1 ? 2 : 4;

  const std::uint32_t block = choose_block(device, walk, packs, outer.turns());
  form_.one_turn = walk.in_passes && !walk.across && !form_.on_cpu && packs <= block * packs_in_one_turn;
  if (form_.one_turn) form_.unroll = packs_in_one_turn;
  const std::int64_t piece = walk.axis                        ? walk.piece
                             : !form_.on_cpu                  ? pack * block * form_.unroll
                             : far_apart && outer.turns() > 1 ? cpu_strided_piece
                                                              : cpu_block_elements;
  const std::int64_t strips = walk.across ? ceil_div(lanes.size, block) : 1;
  const std::int64_t lines = strips * outer.turns();
  const std::int64_t items = along.size <= piece ? lines : lines * ceil_div(along.size, piece);
  const std::int64_t item_elements =
      std::max<std::int64_t>(std::min(piece, along.size) * (walk.across ? block : 1), k::warp_size);
  const std::int64_t items_per_block =
      items == 1 ? 1 : std::max(form_.on_cpu ? cpu_block_elements / item_elements : 1, ceil_div(items, most_blocks));

  call_.add({items, items_per_block, lines, strips, lanes.size, packs, piece >> pack_bits});
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::int64_t own_pack = form_.operands[i].step == Step::unit ? pack : 1;
    if (own_pack > 1) outer.divide(i, own_pack);
    call_.add(*operands[i], own_pack);
    call_.add({own_pack > 1 ? operands[i]->offset() >> pack_bits : operands[i]->offset(), along.strides[i],
               lanes.strides[i]});
  }
  outer.pass(call_);
  for (std::size_t i = 0; i < number_count_; ++i) call_.add(numbers_[i]);
  return {items == 1 ? 1 : ceil_div(items, items_per_block), block};
}

}  // namespace anydev::tensor
