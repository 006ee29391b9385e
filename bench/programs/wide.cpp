// anydev's kernels for workloads/wide.hpp. The peers' are the .cl and .wgsl files beside this one.

#include "sides/anydev.hpp"

namespace bench {
namespace {

namespace k = anydev::lang;
using anydev::Kernel;
using std::uint32_t;
using Float4 = anydev::Vec<float, 4>;

void stencil(k::In<float> heat, k::Out<float> next, k::U32 width, k::U32 height) {
  auto at = k::global_id();
  k::exit_if((at.x >= width) | (at.y >= height));
  auto i = at.y * width + at.x;
  k::Var<float> value = heat[i];
  for (auto _ : k::when((at.x > 0) & (at.x < width - 1) & (at.y > 0) & (at.y < height - 1))) {
    value += 0.2F * (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width] - 4.0F * value);
  }
  next[i] = value;
}

constexpr uint32_t bins = 256;

void clear_counts(k::Out<uint32_t> counts) {
  auto bin = k::global_id().x;
  for (auto _ : k::when(bin < bins)) counts[bin] = 0;
}

void histogram(k::In<uint32_t> data, k::InOut<uint32_t> counts, k::U32 words) {
  k::Shared<uint32_t> own(bins);
  auto t = k::thread_id().x;
  for (auto bin : k::range(t, bins, k::block_size())) own[bin] = 0;
  k::barrier();
  for (auto i : k::range(k::global_id().x, words, k::global_size().x)) {
    auto word = data[i];
    for (const uint32_t shift : {0, 8, 16, 24}) k::atomic_add(own[(word >> shift) & 255], 1);
  }
  k::barrier();
  for (auto bin : k::range(t, bins, k::block_size())) k::atomic_add(counts[bin], own[bin]);
}

void scan_blocks(k::In<uint32_t> values, k::Out<uint32_t> sums, k::Out<uint32_t> totals, k::U32 count) {
  const uint32_t span = 2 * k::block_size();
  k::Shared<uint32_t> tree(span);
  auto t = k::thread_id().x;
  auto first = k::block_id().x * span;
  for (const auto& i : {t, t + k::block_size()}) {
    k::Var<uint32_t> value;
    for (auto _ : k::when(first + i < count)) value = values[first + i];
    tree[i] = value;
  }
  for (uint32_t reach = 1; reach < span; reach *= 2) {
    k::barrier();
    auto right = (t + 1) * 2 * reach - 1;
    for (auto _ : k::when(right < span)) tree[right] += tree[right - reach];
  }
  for (auto _ : k::when(t == 0)) {
    totals[k::block_id().x] = tree[span - 1];
    tree[span - 1] = 0;
  }
  for (uint32_t reach = span / 2; reach > 0; reach /= 2) {
    k::barrier();
    auto right = (t + 1) * 2 * reach - 1;
    for (auto _ : k::when(right < span)) {
      auto left = tree[right - reach];
      tree[right - reach] = tree[right];
      tree[right] += left;
    }
  }
  k::barrier();
  for (const auto& i : {t, t + k::block_size()}) {
    for (auto _ : k::when(first + i < count)) sums[first + i] = tree[i];
  }
}

void add_offsets(k::In<uint32_t> offsets, k::InOut<uint32_t> sums, k::U32 count) {
  auto offset = offsets[k::block_id().x];
  auto first = k::block_id().x * 2 * k::block_size() + k::thread_id().x;
  for (const auto& i : {first, first + k::block_size()}) {
    for (auto _ : k::when(i < count)) sums[i] += offset;
  }
}

void nbody(k::In<Float4> bodies, k::Out<Float4> accelerations, k::U32 count) {
  k::Shared<Float4> tile(k::block_size());
  auto t = k::thread_id().x;
  auto i = k::global_id().x;
  auto own = bodies[k::min(i, count - 1)];
  k::Var<anydev::Vec<float, 3>> sum;
  for (auto start : k::range(0, count, k::block_size())) {
    k::Var<Float4> body;
    for (auto _ : k::when(start + t < count)) body = bodies[start + t];
    tile[t] = body;
    k::barrier();
    for (auto j : k::range(k::block_size())) {
      auto other = tile[j];
      const k::Vec3<float> d(other.x - own.x, other.y - own.y, other.z - own.z);
      auto inverse = k::rsqrt(k::dot(d, d) + 0.01F);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    k::barrier();
  }
  for (auto _ : k::when(i < count)) accelerations[i] = {sum.x, sum.y, sum.z, 0.0F};
}

void sparse_product(k::In<uint32_t> starts, k::In<uint32_t> columns, k::In<float> values, k::In<float> x,
                    k::Out<float> y, k::U32 rows) {
  auto row = k::global_id().x;
  k::exit_if(row >= rows);
  k::Var<float> sum;
  for (auto i : k::range(starts[row], starts[row + 1])) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

/// The lower thread of each pair puts the two keys in the order of their run.
void order_pair(auto& keys, const k::U32& i, const k::U32& run, const k::U32& distance) {
  auto partner = i ^ distance;
  for (auto _ : k::when(partner > i)) {
    auto own = keys[i];
    auto other = keys[partner];
    for (auto _ : k::when((own > other) == ((k::global_id().x & run) == 0))) {
      keys[i] = other;
      keys[partner] = own;
    }
  }
}

void merge_held(k::Shared<uint32_t>& held, const k::U32& run, uint32_t longest) {
  for (uint32_t distance = longest; distance > 0; distance /= 2) {
    order_pair(held, k::thread_id().x, run, distance);
    k::barrier();
  }
}

void sort_blocks(k::In<uint32_t> input, k::Out<uint32_t> keys, k::U32 count) {
  k::Shared<uint32_t> held(k::block_size());
  auto t = k::thread_id().x;
  auto i = k::global_id().x;
  k::Var<uint32_t> key = UINT32_MAX;
  for (auto _ : k::when(i < count)) key = input[i];
  held[t] = key;
  k::barrier();
  for (uint32_t run = 2; run <= k::block_size(); run *= 2) merge_held(held, run, run / 2);
  keys[i] = held[t];
}

void merge_far(k::InOut<uint32_t> keys, k::U32 run, k::U32 distance) {
  order_pair(keys, k::global_id().x, run, distance);
}

void merge_near(k::InOut<uint32_t> keys, k::U32 run) {
  k::Shared<uint32_t> held(k::block_size());
  auto t = k::thread_id().x;
  held[t] = keys[k::global_id().x];
  k::barrier();
  merge_held(held, run, k::block_size() / 2);
  keys[k::global_id().x] = held[t];
}

void add_into_first_lane(k::Var<float>& sum) {
  for (uint32_t distance = k::warp_size / 2; distance > 0; distance /= 2) sum += k::shuffle_down(sum, distance);
}

void shuffle_sum(k::In<float> x, k::Out<float> sums, k::U32 count) {
  k::Shared<float> warp_sums(k::block_size() / k::warp_size);
  k::Var<float> sum;
  for (auto i : k::range(k::global_id().x, count, k::global_size().x)) sum += x[i];
  add_into_first_lane(sum);
  for (auto _ : k::when(k::lane_id() == 0)) warp_sums[k::warp_id()] = sum;
  k::barrier();
  for (auto _ : k::when(k::warp_id() == 0)) {
    sum = 0.0F;
    for (auto _ : k::when(k::lane_id() < warp_sums.size())) sum = warp_sums[k::lane_id()];
    add_into_first_lane(sum);
    for (auto _ : k::when(k::lane_id() == 0)) sums[k::block_id().x] = sum;
  }
}

void attention(k::In<float> queries, k::In<float> keys, k::In<float> values, k::Out<float> out, k::U32 length) {
  constexpr uint32_t features = 64;
  const uint32_t tile = k::block_size();
  k::Shared<float> key_tile(std::size_t{tile} * features);
  k::Shared<float> value_tile(key_tile.size());
  k::Local<float> query(features);
  k::Local<float> sum(features);
  auto head = k::block_id().y * length * features;
  auto row = k::global_id().x;
  for (auto f : k::range(features)) query[f] = queries[head + k::min(row, length - 1) * features + f] * 0.125F;

  k::Var<float> top = -1e30F;
  k::Var<float> total;
  for (auto start : k::range(0, length, tile)) {
    auto held = k::min(tile, length - start);
    for (auto i : k::range(k::thread_id().x, held * features, tile)) {
      key_tile[i] = keys[head + start * features + i];
      value_tile[i] = values[head + start * features + i];
    }
    k::barrier();
    for (auto j : k::range(held)) {
      k::Var<float> score;
      for (auto f : k::range(features)) score += query[f] * key_tile[j * features + f];
      auto new_top = k::max(top, score);
      auto fade = k::exp(top - new_top);
      auto weight = k::exp(score - new_top);
      top = new_top;
      total = total * fade + weight;
      for (auto f : k::range(features)) sum[f] = sum[f] * fade + weight * value_tile[j * features + f];
    }
    k::barrier();
  }
  k::exit_if(row >= length);
  for (auto f : k::range(features)) out[head + row * features + f] = sum[f] / total;
}

const Offer offer{Kernel{"stencil", stencil},
                  Kernel{"clear_counts", clear_counts},
                  Kernel{"histogram", histogram},
                  Kernel{"scan_blocks", scan_blocks},
                  Kernel{"add_offsets", add_offsets},
                  Kernel{"nbody", nbody},
                  Kernel{"sparse_product", sparse_product},
                  Kernel{"sort_blocks", sort_blocks},
                  Kernel{"merge_far", merge_far},
                  Kernel{"merge_near", merge_near},
                  Kernel{"shuffle_sum", shuffle_sum},
                  Kernel{"attention", attention}};

}  // namespace
}  // namespace bench
