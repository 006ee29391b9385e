#include "workloads/wide.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace bench {

using std::size_t;
using std::uint32_t;

namespace {

uint32_t add_zeros(Job& job, size_t count) {
  job.arrays.push_back(zeros(count));
  return static_cast<uint32_t>(job.arrays.size() - 1);
}

/// Gives the index of the array that gets the sums.
uint32_t add_prefix_sum(Job& job, uint32_t input, uint32_t count) {
  const uint32_t blocks = blocks_for(count, 2 * job.block[0]);
  const uint32_t sums = add_zeros(job, count);
  const uint32_t totals = add_zeros(job, blocks);
  job.steps.push_back({"scan_blocks", {blocks, 1}, {input, sums, totals}, {count}});
  if (blocks > 1) {
    const uint32_t offsets = add_prefix_sum(job, totals, blocks);
    job.steps.push_back({"add_offsets", {blocks, 1}, {offsets, sums}, {count}});
  }
  return sums;
}

}  // namespace

Workload stencil(uint32_t width, uint32_t height, uint32_t steps) {
  Floats heat = random_floats(size_t{width} * height, 1);
  Job job{"stencil", {32, 8}, {array_of(heat), zeros(heat.size()), zeros(heat.size())}, {}};
  const Shape blocks{blocks_for(width, job.block[0]), blocks_for(height, job.block[1])};
  Floats next = heat;
  for (uint32_t step = 0; step < steps; ++step) {
    const uint32_t target = 1 + step % 2;
    job.steps.push_back({"stencil", blocks, {job.result, target}, {width, height}});
    job.result = target;
    for (size_t y = 1; y + 1 < height; ++y) {
      for (size_t i = y * width + 1; i + 1 < (y + 1) * width; ++i) {
        next[i] = heat[i] + 0.2F * (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width] - 4 * heat[i]);
      }
    }
    heat.swap(next);
  }
  return {std::move(job), close_to(std::move(heat), 0, 1e-5F)};
}

Workload histogram(uint32_t words) {
  constexpr uint32_t bins = 256;
  constexpr uint32_t block = 192;
  const Words data = random_words(words, 1);
  Words counts(bins);
  for (const std::byte byte : std::as_bytes(std::span(data))) ++counts[std::to_integer<size_t>(byte)];
  return {{"histogram",
           {block, 1},
           {array_of(data), zeros(bins)},
           {{"clear_counts", {blocks_for(bins, block), 1}, {1}}, {"histogram", {240, 1}, {0, 1}, {words}}},
           1},
          equal_to(counts)};
}

Workload prefix_sum(uint32_t count) {
  Words values = random_words(count, 1);
  Job job{"prefix_sum", {512, 1}, {array_of(values)}, {}};
  job.result = add_prefix_sum(job, 0, count);
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
  return {std::move(job), equal_to(std::move(values))};
}

Workload nbody(uint32_t count) {
  // Each is x, y, z and a mass.
  Floats bodies = random_floats(size_t{count} * 4, 1);
  for (size_t i = 3; i < bodies.size(); i += 4) bodies[i] = (bodies[i] + 2) / static_cast<float>(count);
  Floats accelerations(bodies.size());
  for (size_t i = 0; i < bodies.size(); i += 4) {
    for (size_t j = 0; j < bodies.size(); j += 4) {
      const std::array d{bodies[j] - bodies[i], bodies[j + 1] - bodies[i + 1], bodies[j + 2] - bodies[i + 2]};
      const float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01F;
      const float pull = bodies[j + 3] / (square * std::sqrt(square));
      for (size_t axis = 0; axis < 3; ++axis) accelerations[i + axis] += d[axis] * pull;
    }
  }
  constexpr Shape block{128, 1};
  return {one_launch("nbody", {blocks_for(count, block[0]), 1}, block, {count}, array_of(bodies), zeros(bodies.size())),
          close_to(accelerations, 0, 5e-5F)};
}

Workload sparse_product(uint32_t rows) {
  // Short rows are the commonest, and columns lie in a band about the diagonal, as in a mesh.
  constexpr uint32_t band = 8191;
  Words starts{0};
  for (const uint32_t word : random_words(rows, 1)) starts.push_back(starts.back() + 1 + word % (1 + (word >> 26U)));
  Words columns = random_words(starts.back(), 2);
  const Floats values = random_floats(columns.size(), 3);
  const Floats x = random_floats(rows, 4);
  Floats y(rows);
  for (uint32_t row = 0; row < rows; ++row) {
    const uint32_t first = row - std::min(row, band / 2);
    for (uint32_t i = starts[row]; i < starts[row + 1]; ++i)
      columns[i] = first + columns[i] % std::min(band, rows - first);
    std::sort(columns.begin() + starts[row], columns.begin() + starts[row + 1]);
    for (uint32_t i = starts[row]; i < starts[row + 1]; ++i) y[row] += values[i] * x[columns[i]];
  }
  constexpr Shape block{64, 1};
  return {one_launch("sparse_product", {blocks_for(rows, block[0]), 1}, block, {rows}, array_of(starts),
                     array_of(columns), array_of(values), array_of(x), zeros(rows)),
          close_to(y, 0, 2e-5F)};
}

Workload bitonic_sort(uint32_t count) {
  constexpr uint32_t block = 1024;
  const uint32_t padded = std::bit_ceil(std::max(count, block));
  const Shape blocks{padded / block, 1};
  Words keys = random_words(count, 1);
  Job job{"bitonic_sort", {block, 1}, {array_of(keys), zeros(padded)}, {{"sort_blocks", blocks, {0, 1}, {count}}}, 1};
  for (uint32_t run = 2 * block; run <= padded; run *= 2) {
    for (uint32_t distance = run / 2; distance >= block; distance /= 2) {
      job.steps.push_back({"merge_far", blocks, {1}, {run, distance}});
    }
    job.steps.push_back({"merge_near", blocks, {1}, {run}});
  }
  std::ranges::sort(keys);
  keys.resize(padded, UINT32_MAX);
  return {std::move(job), equal_to(std::move(keys))};
}

Workload shuffle_sum(uint32_t count) {
  constexpr uint32_t block = 256;
  const uint32_t blocks = std::min(blocks_for(count, block), 1000U);
  // Small whole numbers sum exactly in any order, so that one element missed is seen.
  Floats x = random_floats(count, 1, -8, 8);
  for (float& value : x) value = std::floor(value) + (value < 0 ? 0.0F : 1.0F);
  return {{"shuffle_sum",
           {block, 1},
           {array_of(x), zeros(blocks), zeros(1)},
           {{"shuffle_sum", {blocks, 1}, {0, 1}, {count}}, {"shuffle_sum", {1, 1}, {1, 2}, {blocks}}},
           2},
          close_to({std::accumulate(x.begin(), x.end(), 0.0F)}, 0, 0)};
}

Workload attention(uint32_t heads, uint32_t length) {
  constexpr size_t features = 64;
  const size_t head_size = length * features;
  const Floats queries = random_floats(heads * head_size, 1, -2, 2);
  const Floats keys = random_floats(queries.size(), 2, -2, 2);
  const Floats values = random_floats(queries.size(), 3);
  Floats out(queries.size());
  for (size_t query = 0; query < queries.size(); query += features) {
    const size_t head = query - query % head_size;
    float total = 0;
    for (size_t key = head; key < head + head_size; key += features) {
      const float weight = std::exp(std::inner_product(&keys[key], &keys[key] + features, &queries[query], 0.0F) / 8);
      total += weight;
      for (size_t i = 0; i < features; ++i) out[query + i] += weight * values[key + i];
    }
    for (size_t i = 0; i < features; ++i) out[query + i] /= total;
  }
  constexpr Shape block{32, 1};
  return {one_launch("attention", {blocks_for(length, block[0]), heads}, block, {length}, array_of(queries),
                     array_of(keys), array_of(values), zeros(out.size())),
          close_to(out, 0, 1e-5F)};
}

}  // namespace bench
