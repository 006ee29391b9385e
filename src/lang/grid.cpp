// A thread's coordinates, all derived from its rank and its block, and the operations across a block or a warp.

#include <anydev/lang/grid.hpp>
#include <anydev/lang/warp.hpp>

#include "lang/tracer.hpp"

namespace anydev::lang {
namespace {

using ir::Op;

static_assert(warp_size == ir::warp_size);

Vec3<std::uint32_t> along_each_axis(Op op) {
  const auto along = [&](std::uint64_t axis) { return U32(detail::emit(op, ir::Type::u32, {}, axis)); };
  return {along(0), along(1), along(2)};
}

}  // namespace

Vec<std::uint32_t, 3> block_dim() {
  const auto [x, y, z] = Tracer::current().options().block;
  return {x, y, z};
}

std::uint32_t block_size() { return Tracer::current().kernel().block_size(); }

U32 thread_rank() { return U32(detail::emit(Op::thread_rank, ir::Type::u32, {})); }

Vec3<std::uint32_t> thread_id() {
  const auto [x, y, z] = block_dim();
  const U32 rank = thread_rank();
  if (y * z == 1) return {rank, 0, 0};
  return {rank % x, rank / x % y, rank / (x * y)};
}

Vec3<std::uint32_t> block_id() { return along_each_axis(Op::block_index); }
Vec3<std::uint32_t> grid_dim() { return along_each_axis(Op::block_count); }

Vec3<std::uint32_t> global_id() {
  Tracer::current().kernel().needs_32_bit_grid = true;
  return block_id() * block_dim() + thread_id();
}

Vec3<std::uint32_t> global_size() {
  Tracer::current().kernel().needs_32_bit_grid = true;
  return grid_dim() * block_dim();
}

Vec3<std::uint64_t> global_id64() { return cast<std::uint64_t>(block_id()) * block_dim() + thread_id(); }
Vec3<std::uint64_t> global_size64() { return cast<std::uint64_t>(grid_dim()) * block_dim(); }

void barrier(ir::Location where) {
  Tracer& tracer = Tracer::current(where);
  tracer.append({.op = Op::barrier, .site = tracer.add_site({where, Op::barrier})});
}

void fence() { detail::emit(Op::fence, ir::Type::none, {}, 1); }
void block_fence() { detail::emit(Op::fence, ir::Type::none, {}, 0); }

U32 lane_id() { return thread_rank() % warp_size; }
U32 warp_id() { return thread_rank() / warp_size; }

U32 ballot(const Bool& condition) { return U32(detail::emit(Op::ballot, ir::Type::u32, {condition.handle()})); }
Bool warp_any(const Bool& condition) { return ballot(condition) != 0; }
Bool warp_all(const Bool& condition) { return ballot(!condition) == 0; }

}  // namespace anydev::lang
