// Records arguments, arrays and accesses to them. A bool is kept in memory as a byte.

#include <fmt/format.h>

#include <anydev/lang/control.hpp>

#include "ir/limits.hpp"
#include "lang/tracer.hpp"

namespace anydev::lang::detail {
namespace {

Type stored_as(Type type) { return type == Type::boolean ? Type::u8 : type; }

Handle access(ir::Instruction instruction, const Place& place, std::initializer_list<Handle> values) {
  Tracer& tracer = Tracer::current(place.where);
  tracer.reach(place.where);
  const std::uint32_t array = tracer.resolve(place.array);
  const ir::Space space = tracer.kernel().memories[array].space;
  if (space == ir::Space::local && instruction.op != Op::load && instruction.op != Op::store) {
    tracer.fail("an atomic is used on a local array", "no other thread can see it: assign to the element");
  }
  instruction.memory = space == ir::Space::buffer ? array : array + place.leaf;
  instruction.immediate = space == ir::Space::buffer ? place.offset : 0;
  instruction.operands = {read(place.index).id};
  for (const Handle& value : values) instruction.operands.push_back(read(value).id);
  instruction.site =
      tracer.add_site({place.where, instruction.op, instruction.memory, tracer.kernel()[instruction.operands[0]].type});
  return tracer.append(std::move(instruction));
}

}  // namespace

Handle declare_argument(Type type, std::uint32_t offset) {
  return emit(Op::cast, type, {emit(Op::argument, stored_as(type), {}, offset)});
}

Handle declare_buffer(std::uint32_t position, std::uint32_t element_size, bool writable) {
  return Tracer::current().append(
      ir::Memory{.space = ir::Space::buffer, .element_size = element_size, .position = position, .writable = writable});
}

Handle declare_array(ir::Space space, Type type, std::uint64_t count, Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.reach(where);
  if (count == 0 || count > ir::most_array_elements) {
    tracer.fail(fmt::format("an array has {} elements", static_cast<std::int64_t>(count)),
                "give it at least one, and keep large data in buffers");
  }
  type = stored_as(type);
  const Handle array = tracer.append(ir::Memory{space, ir::byte_size(type), type, static_cast<std::uint32_t>(count)});
  if (space == ir::Space::shared) return array;

  if (const std::uint64_t bytes = tracer.kernel().bytes_in(space); bytes > ir::most_local_bytes) {
    tracer.fail(fmt::format("its local arrays take {} bytes, and the limit is {}", bytes, ir::most_local_bytes),
                "keep large data in buffers");
  }
  tracer.append({.op = Op::declare, .memory = array.id});
  const Handle zero = emit(Op::constant, type, {});
  for (const U32& i : range(static_cast<std::uint32_t>(count), where)) store({array, i.handle(), 0, 0, where}, zero);
  return array;
}

Handle length(const Handle& array, Type type) {
  Tracer& tracer = Tracer::current(array.made_at);
  return tracer.append({.op = Op::length, .type = type, .memory = tracer.resolve(array)});
}

Bool is_below(const Handle& index, const Handle& size) {
  // A negative index becomes larger than any size that needs no more bits.
  const Type type = ir::bit_width(type_of(index)) == 64 ? Type::u64 : type_of(size);
  return Bool(emit(Op::lt, Type::boolean, {emit(Op::cast, type, {index}), emit(Op::cast, type, {size})}));
}

Place shaped_place(const Handle& array, const Handle& index, const Handle& inside, Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.kernel().memories[tracer.resolve(array)].shaped = true;
  if (!tracer.kernel().options.checked) return {array, index, 0, 0, where};
  const Type type = type_of(index);
  return {array, emit(Op::select, type, {inside, index, emit(Op::constant, type, {}, ir::all_ones(type))}), 0, 0,
          where};
}

Handle load(const Place& place, Type type) {
  return emit(Op::cast, type, {access({Op::load, stored_as(type)}, place, {})});
}

void store(const Place& place, const Handle& value) {
  Tracer& tracer = Tracer::current(place.where);
  tracer.reach(place.where);
  access({Op::store}, place, {emit(Op::cast, stored_as(type_of(value)), {value})});
}

Handle atomic(Op op, Op combine, const Place& place, std::initializer_list<Handle> operands) {
  return access({.op = op, .type = type_of(*operands.begin()), .combine = combine}, place, operands);
}

}  // namespace anydev::lang::detail
