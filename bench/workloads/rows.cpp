#include "workloads/rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "workloads/lookups.hpp"

namespace bench {

using std::size_t;
using std::uint32_t;

namespace {

constexpr Shape block{128, 1};

Workload changing_rows(const char* kernel, uint32_t rows, uint32_t columns, float tolerance,
                       void (*change)(std::span<float>)) {
  const Floats x = random_floats(size_t{rows} * columns, 1);
  Floats y = x;
  for (const auto row : y | std::views::chunk(columns)) change(row);
  return {covering({"rows", kernel, block}, {rows, 1}, {rows, columns}, array_of(x), zeros(x.size())),
          close_to(y, 1e-4F, tolerance)};
}

float sum_of(std::span<const float> row) { return static_cast<float>(std::accumulate(row.begin(), row.end(), 0.0)); }

}  // namespace

Workload softmax_by_rows(uint32_t rows, uint32_t columns) {
  return changing_rows("softmax_row", rows, columns, 0, [](std::span<float> row) {
    for (float& x : row) x = std::exp(x);
    for (const float sum = sum_of(row); float& x : row) x /= sum;
  });
}

Workload layer_norm_by_rows(uint32_t rows, uint32_t columns) {
  return changing_rows("norm_row", rows, columns, 1e-5F, [](std::span<float> row) {
    const auto count = static_cast<float>(row.size());
    for (const float mean = sum_of(row) / count; float& x : row) x -= mean;
    const auto squares = static_cast<float>(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (float& x : row) x /= std::sqrt(squares / count + 1e-5F);
  });
}

Workload running_sums(uint32_t rows, uint32_t columns) {
  return changing_rows("scan_row", rows, columns, 1e-4F,
                       [](std::span<float> row) { std::partial_sum(row.begin(), row.end(), row.begin()); });
}

Workload embedding_by_rows(uint32_t tokens, uint32_t features) {
  Workload by_elements = embedding(tokens, features);
  const std::vector<Array>& arrays = by_elements.job.arrays;
  return {covering({"rows", "embed_row", block}, {tokens, 1}, {tokens, features}, arrays[0], arrays[1], arrays[2]),
          std::move(by_elements.verify)};
}

Workload hamming_distances(uint32_t rows, uint32_t words) {
  const Words codes = random_words(size_t{rows} * words, 1);
  const Words query = random_words(words, 2);
  Words distances(rows);
  for (size_t i = 0; i < codes.size(); ++i) distances[i / words] += std::popcount(codes[i] ^ query[i % words]);
  return {
      covering({"rows", "hamming_row", block}, {rows, 1}, {rows, words}, array_of(codes), array_of(query), zeros(rows)),
      equal_to(distances)};
}

}  // namespace bench
