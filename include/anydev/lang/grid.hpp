#pragma once

// Where a thread is in its block and its grid, and how it keeps in step with the others.

#include <cstdint>

#include <anydev/lang/value.hpp>

namespace anydev::lang {

/// The block's shape. It is a host value: a kernel is traced anew for each shape that it is launched with.
Vec<std::uint32_t, 3> block_dim();
/// The threads in a block: the product of `block_dim()`.
std::uint32_t block_size();

Vec3<std::uint32_t> thread_id();
/// The thread's number in its block, with x running fastest.
U32 thread_rank();
Vec3<std::uint32_t> block_id();
/// The blocks in the grid.
Vec3<std::uint32_t> grid_dim();

/// `block_id() * block_dim() + thread_id()`. Launching more threads than 32 bits can number is an error that points to
/// `global_id64`.
Vec3<std::uint32_t> global_id();
Vec3<std::uint64_t> global_id64();
/// `grid_dim() * block_dim()`, the stride of a grid-stride loop.
Vec3<std::uint32_t> global_size();
Vec3<std::uint64_t> global_size64();

/// Waits for every thread of the block that has not exited, and shows each what the others stored before.
/// All of them must reach the same barrier.
void barrier(ir::Location where = ir::Location::here());

/// Any thread of the device that sees an access made after the fence also sees those made before it.
void fence();
/// The same, for the threads of this block.
void block_fence();

}  // namespace anydev::lang
