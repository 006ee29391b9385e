// Whole kernels of the kinds that people write, against plain C++.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "conformance/subjects.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

/// Small whole numbers, so that sums of floats are exact in any order.
template <class T>
std::vector<T> numbers(std::size_t count, uint32_t seed = 1) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>((seed = seed * 1664525 + 1013904223) >> 26U);
  return values;
}

TEST_P(Conformance, SaxpyAtRaggedSizesAndBlocks) {
  const Kernel saxpy{"saxpy", [](k::F32 a, k::In<float> x, k::InOut<float> y) {
                       auto i = k::global_id().x;
                       k::exit_if(i >= y.size());
                       y[i] = a * x[i] + y[i];
                     }};
  for (const int block : {1, 7, 32, 100, 256, 1024}) {
    for (const std::size_t count : {0, 1, 63, 1000, 100'003}) {
      const auto xs = numbers<float>(count);
      auto ys = numbers<float>(count, 2);
      auto y = client().upload(ys);
      client().launch(saxpy, {.threads = count, .block = block}, 2.0F, client().upload(xs), y);
      for (std::size_t i = 0; i < count; ++i) ys[i] += 2 * xs[i];
      EXPECT_EQ(client().download(y), ys) << count << " in blocks of " << block;
    }
  }
}

TEST_P(Conformance, TreeSumInSharedMemory) {
  const Kernel sum{"sum", [](k::In<float> x, k::Out<float> sums) {
                     k::Shared<float> tree(k::block_size());
                     auto t = k::thread_rank();
                     k::Var<float> own;
                     for (auto _ : k::when(k::global_id().x < x.size())) own = x[k::global_id().x];
                     tree[t] = own;
                     k::Var<uint32_t> half = k::block_size() / 2;
                     for (auto _ : k::loop()) {
                       k::barrier();
                       k::break_if(half == 0);
                       for (auto _ : k::when(t < half)) tree[t] += tree[t + half];
                       half /= 2;
                     }
                     for (auto _ : k::when(t == 0)) sums[k::block_id().x] = tree[0];
                   }};
  const auto xs = numbers<float>(5000);
  for (const std::size_t block : {2, 64, 256, 1024}) {
    std::vector<float> expected((xs.size() + block - 1) / block);
    for (std::size_t i = 0; i < xs.size(); ++i) expected[i / block] += xs[i];
    auto sums = client().zeros<float>(expected.size());
    client().launch(sum, {.threads = xs.size(), .block = block}, client().upload(xs), sums);
    EXPECT_EQ(client().download(sums), expected) << block;
  }
}

TEST_P(Conformance, TiledMatmul) {
  const Kernel matmul{"matmul", [](k::U32 n, k::In<float> a, k::In<float> b, k::Out<float> c) {
                        const uint32_t tile = k::block_dim().x;
                        k::Shared<float> a_tile(k::block_size());
                        k::Shared<float> b_tile(k::block_size());
                        auto t = k::thread_id();
                        auto at = k::global_id();
                        const auto fetch = [&](const k::In<float>& matrix, k::U32 row, k::U32 column) {
                          k::Var<float> value;
                          for (auto _ : k::when((row < n) & (column < n))) value = matrix[row * n + column];
                          return value;
                        };
                        k::Var<float> sum;
                        for (auto start : k::range(0, n, tile)) {
                          a_tile[t.y * tile + t.x] = fetch(a, at.y, start + t.x);
                          b_tile[t.y * tile + t.x] = fetch(b, start + t.y, at.x);
                          k::barrier();
                          for (auto i : k::range(tile)) sum += a_tile[t.y * tile + i] * b_tile[i * tile + t.x];
                          k::barrier();
                        }
                        for (auto _ : k::when((at.x < n) & (at.y < n))) c[at.y * n + at.x] = sum;
                      }};
  constexpr std::size_t n = 37;
  const auto a = numbers<float>(n * n);
  const auto b = numbers<float>(n * n, 2);
  std::vector<float> expected(n * n);
  for (std::size_t i = 0; i < n * n * n; ++i) expected[i / n] += a[i / n / n * n + i % n] * b[i % n * n + i / n % n];
  for (const int tile : {5, 8, 16, 24, 32}) {
    auto c = client().zeros<float>(n * n);
    client().launch(matmul, {.threads = {n, n}, .block = {tile, tile}}, n, client().upload(a), client().upload(b), c);
    EXPECT_EQ(client().download(c), expected) << tile;
  }
}

TEST_P(Conformance, TransposeThroughPaddedTiles) {
  const Kernel transpose{"transpose", [](k::U32 width, k::U32 height, k::In<int> in, k::Out<int> out) {
                           k::Shared<int> tile(272);
                           auto t = k::thread_id();
                           auto from = k::global_id();
                           for (auto _ : k::when((from.x < width) & (from.y < height)))
                             tile[t.y * 17 + t.x] = in[from.y * width + from.x];
                           k::barrier();
                           auto x = k::block_id().y * 16 + t.x;
                           auto y = k::block_id().x * 16 + t.y;
                           k::exit_if((x >= height) | (y >= width));
                           out[y * height + x] = tile[t.x * 17 + t.y];
                         }};
  constexpr std::size_t width = 70;
  constexpr std::size_t height = 45;
  std::vector<int> in(width * height);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> expected(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) expected[i % width * height + i / width] = in[i];
  auto out = client().zeros<int>(in.size());
  client().launch(transpose, {.threads = {width, height}}, width, height, client().upload(in), out);
  EXPECT_EQ(client().download(out), expected);
}

TEST_P(Conformance, CollatzStepsDiverge) {
  const Kernel collatz{"collatz", [](k::Out<uint32_t> steps) {
                         auto i = k::global_id().x;
                         k::exit_if(i >= steps.size());
                         k::Var<std::uint64_t> n = i + 1;
                         k::Var<uint32_t> count;
                         for (auto _ : k::loop()) {
                           k::break_if(n == 1);
                           ++count;
                           for (auto _ : k::when(n % 2 == 0)) n /= 2;
                           for (auto _ : k::otherwise()) n = 3 * n + 1;
                         }
                         steps[i] = count;
                       }};
  std::vector<uint32_t> expected(777);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (std::uint64_t n = i + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++expected[i];
  }
  auto steps = client().zeros<uint32_t>(expected.size());
  client().launch(collatz, {.threads = steps.size()}, steps);
  EXPECT_EQ(client().download(steps), expected);
}

TEST_P(Conformance, BitonicSortOfEachBlock) {
  const Kernel sort{"sort", [](k::InOut<int> keys) {
                      k::Shared<int> held(k::block_size());
                      auto t = k::thread_rank();
                      held[t] = keys[k::global_id().x];
                      for (uint32_t size = 2; size <= k::block_size(); size *= 2) {
                        for (uint32_t distance = size / 2; distance > 0; distance /= 2) {
                          k::barrier();
                          auto partner = t ^ distance;
                          for (auto _ : k::when(partner > t)) {
                            auto own = held[t];
                            auto other = held[partner];
                            for (auto _ : k::when((own > other) == ((t & size) == 0))) {
                              held[t] = other;
                              held[partner] = own;
                            }
                          }
                        }
                      }
                      k::barrier();
                      keys[k::global_id().x] = held[t];
                    }};
  auto expected = numbers<int>(256);
  auto keys = client().upload(expected);
  client().launch(sort, {.blocks = 2, .block = 128}, keys);
  std::sort(expected.begin(), expected.begin() + 128);
  std::sort(expected.begin() + 128, expected.end());
  EXPECT_EQ(client().download(keys), expected);
}

TEST_P(Conformance, HistogramWithAGridStrideLoop) {
  const Kernel histogram{"histogram", [](k::In<std::uint8_t> bytes, k::InOut<uint32_t> counts) {
                           k::Shared<uint32_t> own(64);
                           for (auto bin : k::range(k::thread_rank(), own.size(), k::block_size())) own[bin] = 0;
                           k::barrier();
                           for (auto i : k::range(k::global_id().x, bytes.size(), k::global_size().x))
                             k::atomic_add(own[bytes[i]], 1);
                           k::barrier();
                           for (auto bin : k::range(k::thread_rank(), own.size(), k::block_size()))
                             k::atomic_add(counts[bin], own[bin]);
                         }};
  const auto bytes = numbers<std::uint8_t>(50'001);
  std::vector<uint32_t> expected(64);
  for (const std::uint8_t byte : bytes) ++expected[byte];
  for (const int block : {48, 256}) {
    auto counts = client().zeros<uint32_t>(64);
    client().launch(histogram, {.blocks = 9, .block = block}, client().upload(bytes), counts);
    EXPECT_EQ(client().download(counts), expected) << block;
  }
}

TEST_P(Conformance, BlockPrefixSumFromWarps) {
  const Kernel scan{"scan", [](k::InOut<int> values) {
                      k::Shared<int> totals(k::warp_size);
                      auto within = k::warp_prefix_sum(values[k::global_id().x]);
                      for (auto _ : k::when(k::lane_id() == k::warp_size - 1)) totals[k::warp_id()] = within;
                      k::barrier();
                      k::Var<int> before;
                      for (auto _ : k::when(k::lane_id() < k::warp_id())) before = totals[k::lane_id()];
                      values[k::global_id().x] = within + k::warp_sum(before);
                    }};
  auto expected = numbers<int>(352);
  auto values = client().upload(expected);
  client().launch(scan, {.blocks = 1, .block = 352}, values);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  EXPECT_EQ(client().download(values), expected);
}

}  // namespace
}  // namespace anydev::testing
