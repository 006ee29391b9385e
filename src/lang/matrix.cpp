// A thread holds the sums that the matrix units give it, on every device: every eighth row, and in each a pair of every
// eight columns.

#include <fmt/format.h>

#include <anydev/lang.hpp>

#include "ir/group_product.hpp"
#include "lang/tracer.hpp"

namespace anydev::lang {
namespace {

using detail::AnyTile;
using detail::Handle;
using ir::Op;

/// The side of what the matrix units load at once.
constexpr std::uint32_t side = 16;
constexpr std::uint32_t most_sums = 128 * 128;

U32 row_of(std::uint32_t own_row) { return lane_id() / 4 + own_row * 8; }
U32 column_of(std::uint32_t own_column) { return lane_id() % 4 * 2 + (own_column / 2 * 8 + own_column % 2); }

std::array<Handle, 4> four_results(ir::Instruction instruction, bool variant) {
  Tracer& tracer = Tracer::current();
  instruction.site = tracer.add_site({tracer.reached(), instruction.op == Op::matrix_load ? Op::load : instruction.op,
                                      instruction.memory, ir::Type::u32});
  std::array<Handle, 4> results{};
  for (std::uint64_t i = 0; i < results.size(); ++i) {
    instruction.immediate = i + (variant ? ir::matrix_variant : 0);
    results.at(i) = tracer.append(instruction);
  }
  return results;
}

bool lines_run_deep(const AnyTile& tile, bool is_left) { return (tile.order == Order::row_major) == is_left; }

/// A square of one side of a product: 16 of its rows or columns from `first`, and 16 deep from `depth`. Its quarters
/// come in the order in which a product takes them, so that they are in neighbouring registers.
std::array<Handle, 4> load_square(const AnyTile& tile, bool is_left, const U32& first, std::uint32_t depth) {
  const bool runs_deep = lines_run_deep(tile, is_left);
  const U32 lane = lane_id();
  const U32 outer = first + (is_left ? lane / 8 % 2 : lane / 16) * 8;
  const U32 deep = (is_left ? lane / 16 : lane / 8 % 2) * 8;
  const U32 index = runs_deep ? tile.index(outer + lane % 8, deep + depth) : tile.index(deep + lane % 8 + depth, outer);
  return four_results({.op = Op::matrix_load,
                       .type = ir::Type::u32,
                       .operands = {index.handle().id},
                       .memory = Tracer::current().resolve(tile.array)},
                      !runs_deep);
}

}  // namespace

WarpMatrix::WarpMatrix(std::uint32_t rows, std::uint32_t columns, ir::Location where) : rows_(rows), columns_(columns) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  if (rows == 0 || columns == 0 || rows % side != 0 || columns % side != 0 || rows > most_sums / columns)
    tracer.fail(fmt::format("a warp matrix is {} x {}", rows, columns), "give it multiples of 16, up to 128 x 128");
  if (block_size() % warp_size != 0)
    tracer.fail(fmt::format("a warp matrix is in a block of {} threads", block_size()), "launch whole warps of 32");
  sums_ = std::vector<Var<float>>(rows * columns / warp_size);
}

void WarpMatrix::add_product(const AnyTile& a, const AnyTile& b, const U32& down, const U32& across,
                             ir::Location where) {
  if_inside(a, b, rows_, down, across, where, [&] { add_as_a_warp(a, b, down * rows_, across * columns_); });
}

void WarpMatrix::add_block_product(const AnyTile& a, const AnyTile& b, const U32& down, const U32& across,
                                   ir::Location where) {
  const std::uint32_t piece_rows = block_size() / warp_size * rows_;
  const bool in_groups = a.swizzled && b.swizzled && block_size() % ir::group_threads == 0 && rows_ == side &&
                         columns_ % ir::panel_width == 0 && columns_ <= ir::most_group_columns &&
                         a.columns <= UINT16_MAX;
  if_inside(a, b, piece_rows, down, across, where, [&] {
    const U32 top = down * piece_rows;
    in_groups ? add_as_a_group(a, b, top + thread_rank() / ir::group_threads * ir::group_rows, across * columns_)
              : add_as_a_warp(a, b, top + warp_id() * rows_, across * columns_);
  });
}

void WarpMatrix::if_inside(const AnyTile& a, const AnyTile& b, std::uint32_t piece_rows, const U32& down,
                           const U32& across, ir::Location where, const std::function<void()>& add) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  if (a.type != b.type || (a.type != ir::Type::f32 && !ir::is_half(a.type)))
    tracer.fail("the tiles of a product have types that cannot be multiplied", "make both f32, f16 or bf16");
  if (a.columns != b.rows || a.columns % side != 0 || a.rows % piece_rows != 0 || b.columns % columns_ != 0) {
    tracer.fail(fmt::format("tiles of {} x {} and {} x {} do not fit pieces of {} x {}", a.rows, a.columns, b.rows,
                            b.columns, piece_rows, columns_),
                "the inner sizes are one multiple of 16, and the outer ones multiples of a piece's");
  }

  const Bool inside =
      tracer.kernel().options.checked ? (down < a.rows / piece_rows) & (across < b.columns / columns_) : Bool(true);
  // The matrix units check nothing, so a store that is dropped reports the fault for them.
  for (auto _ : when(!inside, where))
    detail::store(a.place({a.rows, where}, 0), detail::emit(Op::constant, a.type, {}));
  for (auto _ : when(inside, where)) add();
}

void WarpMatrix::add_as_a_warp(const AnyTile& a, const AnyTile& b, const U32& top, const U32& left) {
  const TraceOptions& device = Tracer::current().options();
  const bool on_units = a.type == ir::Type::f16 ? device.matrix_f16 : a.type == ir::Type::bf16 && device.matrix_bf16;
  on_units ? add_on_matrix_units(a, b, top, left) : add_in_plain_code(a, b, top, left);
}

void WarpMatrix::add_as_a_group(const AnyTile& a, const AnyTile& b, const U32& top, const U32& left) {
  Tracer& tracer = Tracer::current();
  ir::GroupProduct product{.result = 0,
                           .panels = static_cast<std::uint8_t>(columns_ / ir::panel_width),
                           .left_runs_deep = lines_run_deep(a, true),
                           .right_runs_deep = lines_run_deep(b, false),
                           .depth = static_cast<std::uint16_t>(a.columns),
                           .right = static_cast<std::uint16_t>(tracer.resolve(b.array))};
  const U32 first_row = product.left_runs_deep ? a.index(top, 0) : a.index(0, top);
  const U32 first_column = product.right_runs_deep ? b.index(left, 0) : b.index(0, left);
  const std::uint32_t site = tracer.add_site({tracer.reached(), Op::load, tracer.resolve(a.array), ir::Type::u32});
  tracer.add_site({tracer.reached(), Op::load, product.right, ir::Type::u32});

  // The instructions are one piece of work only if nothing comes between them.
  const auto own = [&](std::size_t i) -> Var<float>& { return sum(i / 2 % 2, i / 4 * 2 + i % 2); };
  std::vector<Handle> values(sums_.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = detail::read(own(i).handle());
  for (Handle& value : values) {
    value = tracer.append({.op = Op::group_product,
                           .type = ir::Type::f32,
                           .operands = {first_row.handle().id, first_column.handle().id, value.id},
                           .immediate = product.immediate(),
                           .memory = tracer.resolve(a.array),
                           .site = site});
    ++product.result;
  }
  for (std::size_t i = 0; i < values.size(); ++i) own(i) = F32(values[i]);
}

void WarpMatrix::add_on_matrix_units(const AnyTile& a, const AnyTile& b, const U32& top, const U32& left) {
  for (std::uint32_t depth = 0; depth < a.columns; depth += side) {
    std::vector<std::array<Handle, 4>> right;
    for (std::uint32_t column = 0; column < columns_; column += side)
      right.push_back(load_square(b, false, left + column, depth));
    for (std::uint32_t row = 0; row < rows_; row += side) {
      const std::array words = load_square(a, true, top + row, depth);
      for (std::uint32_t strip = 0; strip < columns_ / 8; ++strip) {
        const auto own = [&](std::uint32_t i) -> Var<float>& { return sum(row / 8 + i / 2, strip * 2 + i % 2); };
        ir::Instruction product{Op::matrix_product, ir::Type::f32};
        for (const Handle& word : words) product.operands.push_back(word.id);
        for (const std::uint32_t half : {0, 1})
          product.operands.push_back(right[strip / 2].at(strip % 2 * 2 + half).id);
        for (std::uint32_t i = 0; i < 4; ++i) product.operands.push_back(detail::read(own(i).handle()).id);
        const std::array results = four_results(product, a.type == ir::Type::bf16);
        for (std::uint32_t i = 0; i < 4; ++i) own(i) = F32(results.at(i));
      }
    }
  }
}

void WarpMatrix::add_in_plain_code(const AnyTile& a, const AnyTile& b, const U32& top, const U32& left) {
  const auto element = [](const AnyTile& tile, const U32& row, const U32& column) {
    return F32(detail::emit(Op::cast, ir::Type::f32, {detail::load(tile.place(row, column), tile.type)}));
  };
  // Four deep at a time, so that a thread's neighbouring loads can be one.
  constexpr std::uint32_t unrolled = 4;
  for (const U32& turn : range(a.columns / unrolled)) {
    for (std::uint32_t step = 0; step < unrolled; ++step) {
      const U32 depth = turn * unrolled + step;
      std::vector<F32> right;
      right.reserve(columns_ / 4);
      for (std::uint32_t j = 0; j < columns_ / 4; ++j) right.push_back(element(b, depth, left + column_of(j)));
      for (std::uint32_t i = 0; i < rows_ / 8; ++i) {
        const F32 factor = element(a, top + row_of(i), depth);
        for (std::uint32_t j = 0; j < columns_ / 4; ++j) sum(i, j) += factor * right[j];
      }
    }
  }
}

void WarpMatrix::for_each(const std::function<void(const U32&, const U32&, const F32&)>& visit) const {
  for (std::uint32_t i = 0; i < sums_.size(); ++i)
    visit(row_of(i / (columns_ / 4)), column_of(i % (columns_ / 4)), F32(sums_[i]));
}

}  // namespace anydev::lang
