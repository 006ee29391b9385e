#pragma once

// Kernels in their plainest form: a thread for each row, which it goes along by itself.

#include "workloads/workload.hpp"

namespace bench {

Workload softmax_by_rows(std::uint32_t rows, std::uint32_t columns);
/// Without weights.
Workload layer_norm_by_rows(std::uint32_t rows, std::uint32_t columns);
Workload running_sums(std::uint32_t rows, std::uint32_t columns);
/// Copies a table's row for each token.
Workload embedding_by_rows(std::uint32_t tokens, std::uint32_t features);
/// The bits in which each row of words differs from one query.
Workload hamming_distances(std::uint32_t rows, std::uint32_t words);

}  // namespace bench
