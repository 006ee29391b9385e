#pragma once

// Kernels of many kinds, as written for a GPU, for sizes that need not fill their blocks.

#include "workloads/workload.hpp"

namespace bench {

/// Steps of heat diffusion over five points, with the border held fixed.
Workload stencil(std::uint32_t width, std::uint32_t height, std::uint32_t steps);
/// Of the bytes in so many words: a grid-stride loop, with each block's counts in shared memory.
Workload histogram(std::uint32_t words);
/// Exclusive. Each block sweeps up and down a tree, and the blocks' totals are summed in the same way.
Workload prefix_sum(std::uint32_t count);
/// Every body's acceleration, with tiles of bodies in shared memory.
Workload nbody(std::uint32_t count);
/// A matrix in compressed rows of uneven length, times a vector; a thread for each row.
Workload sparse_product(std::uint32_t rows);
/// Distances within a block are handled in shared memory; each longer one is a launch.
Workload bitonic_sort(std::uint32_t count);
/// A grid-stride loop, then shuffles within each warp and across the warps; a second launch adds the blocks' sums.
Workload shuffle_sum(std::uint32_t count);
/// Heads of 64 features: a thread for each query, tiles of keys and values in shared memory, and a running softmax.
Workload attention(std::uint32_t heads, std::uint32_t length);

}  // namespace bench
