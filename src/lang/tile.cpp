#include <anydev/lang.hpp>

#include "ir/group_product.hpp"
#include "lang/tracer.hpp"

namespace anydev::lang {

using detail::AnyTile;
using detail::Handle;
using ir::Op;

namespace {

std::uint32_t elements_in_a_copy(ir::Type type) { return ir::copy_bytes / std::max(ir::byte_size(type), 1U); }

}  // namespace

AnyTile::AnyTile(Type element, std::uint32_t row_count, std::uint32_t column_count, Order neighbours, Location where)
    : type(element),
      rows(row_count),
      columns(column_count),
      order(neighbours),
      swizzled(Tracer::current(where).options().matrix_groups && ir::is_half(type) &&
               line_length() % ir::panel_width == 0 && lines() % ir::swizzled_lines == 0),
      pitch(line_length() + (swizzled ? 0 : elements_in_a_copy(type))),
      array(declare_array(
          ir::Space::shared, type,
          // The pitch of a tile that is far too large wraps.
          rows == 0 || columns == 0 ? 0 : std::max(std::uint64_t{pitch} * lines(), std::uint64_t{rows} * columns),
          where)) {}

U32 AnyTile::index(const U32& line, const U32& along) const {
  return swizzled ? ir::swizzled_index(line, along, lines()) : line * pitch + along;
}

detail::Place AnyTile::place(const Index& row, const Index& column) const {
  const U32 down(emit(Op::cast, Type::u32, {row.handle()}));
  const U32 across(emit(Op::cast, Type::u32, {column.handle()}));
  const U32 at = order == Order::row_major ? index(down, across) : index(across, down);
  const Bool inside = is_below(row.handle(), U32(rows).handle()) & is_below(column.handle(), U32(columns).handle());
  return shaped_place(array, at.handle(), inside.handle(), row.where());
}

void AnyTile::start_copy(const Index& row, const Index& column, const Place& source, const Bool& wanted) const {
  Tracer& tracer = Tracer::current(source.where);
  const std::uint32_t count = elements_in_a_copy(type);
  const auto copy_at_once = [&] {
    std::vector<Handle> values(count);
    for (Handle& value : values) value = declare_variable(emit(Op::constant, type, {}));
    for (auto _ : when(wanted, source.where)) {
      for (std::uint32_t n = 0; n < count; ++n)
        assign(values[n], load({source.array, source.index, n * ir::byte_size(type), 0, source.where}, type));
    }
    const bool by_rows = order == Order::row_major;
    const I64 along(emit(Op::cast, Type::i64, {(by_rows ? column : row).handle()}));
    for (std::uint32_t n = 0; n < count; ++n)
      store(by_rows ? place(row, along + n) : place({along + n, row.where()}, column), values[n]);
  };
  if (!tracer.options().background_copies || pitch % count != 0) return copy_at_once();

  // The device checks nothing, so whatever it could not do is left to loads and stores, which report the faults.
  const U32 target(place(row, column).index);
  const Bool readable = is_below(source.index, length(source.array, Type::u64));
  const Bool fine = tracer.kernel().options.checked ? (target % count == 0) & (readable | !wanted) : Bool(true);
  for (auto _ : when(fine, source.where)) {
    const std::uint32_t buffer = tracer.resolve(source.array);
    const std::uint32_t tile = tracer.resolve(array);
    const std::uint32_t site = tracer.add_site({source.where, Op::load, buffer, type_of(source.index)});
    tracer.add_site({source.where, Op::store, tile, Type::u32});
    tracer.append({.op = Op::start_copy,
                   .operands = {read(source.index).id, target.handle().id, read(wanted.handle()).id},
                   .immediate = tile,
                   .memory = buffer,
                   .site = site});
  }
  if (!tracer.kernel().options.checked) return;
  for (auto _ : otherwise(source.where)) copy_at_once();
}

void end_batch() {
  if (Tracer::current().options().background_copies) detail::emit(Op::end_batch, ir::Type::none, {});
}

void await_copies(std::uint32_t going_on) {
  if (Tracer::current().options().background_copies) detail::emit(Op::await_copies, ir::Type::none, {}, going_on);
}

}  // namespace anydev::lang
