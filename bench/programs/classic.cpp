// anydev's kernels for workloads/classic.hpp. The peers' are the .cl and .wgsl files beside this one.

#include <cmath>
#include <functional>

#include "sides/anydev.hpp"

namespace bench {
namespace {

namespace k = anydev::lang;
using anydev::Kernel;
using std::uint32_t;

void saxpy(k::In<float> x, k::InOut<float> y, k::F32 a, k::U32 count) {
  auto i = k::global_id().x;
  k::exit_if(i >= count);
  y[i] = a * x[i] + y[i];
}

void gelu(k::In<float> x, k::Out<float> y, k::U32 count) {
  auto i = k::global_id().x;
  k::exit_if(i >= count);
  auto v = 1.5F * x[i] + 0.25F;
  y[i] = v / (1.0F + k::exp(-1.5957691F * (v + 0.044715F * v * v * v)));
}

/// Leaves the result in `tree[0]`.
void reduce(k::Shared<float>& tree, const k::F32& own, auto combine) {
  auto t = k::thread_id().x;
  tree[t] = own;
  k::barrier();
  for (uint32_t half = tree.size() / 2; half > 0; half /= 2) {
    for (auto _ : k::when(t < half)) tree[t] = combine(tree[t], tree[t + half]);
    k::barrier();
  }
}

void softmax(k::In<float> x, k::Out<float> y, k::U32 columns) {
  k::Shared<float> tree(k::block_size());
  auto t = k::thread_id().x;
  auto row = k::block_id().x * columns;

  k::Var<float> own_top = -INFINITY;
  for (auto i : k::range(t, columns, k::block_size())) own_top = k::max(own_top, x[row + i]);
  reduce(tree, own_top, [](const k::F32& a, const k::F32& b) { return k::max(a, b); });
  auto top = tree[0];
  k::barrier();

  k::Var<float> own_sum;
  for (auto i : k::range(t, columns, k::block_size())) own_sum += k::exp(x[row + i] - top);
  reduce(tree, own_sum, std::plus<>());
  auto scale = 1.0F / tree[0];
  for (auto i : k::range(t, columns, k::block_size())) y[row + i] = k::exp(x[row + i] - top) * scale;
}

void tree_sum(k::In<float> x, k::Out<float> sums, k::U32 count) {
  k::Shared<float> tree(k::block_size());
  auto i = k::global_id().x;
  k::Var<float> own;
  for (auto _ : k::when(i < count)) own = x[i];
  reduce(tree, own, std::plus<>());
  for (auto _ : k::when(k::thread_id().x == 0)) sums[k::block_id().x] = tree[0];
}

void transpose(k::In<float> x, k::Out<float> y, k::U32 side) {
  const uint32_t width = k::block_dim().x;
  const uint32_t pitch = width + 1;
  k::Shared<float> tile(std::size_t{width} * pitch);
  auto t = k::thread_id();
  auto corner = k::block_id() * width;
  tile[t.y * pitch + t.x] = x[(corner.y + t.y) * side + corner.x + t.x];
  k::barrier();
  y[(corner.x + t.y) * side + corner.y + t.x] = tile[t.x * pitch + t.y];
}

void matmul(k::In<float> a, k::In<float> b, k::Out<float> c, k::U32 side) {
  const uint32_t width = k::block_dim().x;
  k::Shared<float> a_tile(k::block_size());
  k::Shared<float> b_tile(k::block_size());
  auto t = k::thread_id();
  auto at = k::global_id();
  k::Var<float> sum;
  for (auto start : k::range(0, side, width)) {
    a_tile[t.y * width + t.x] = a[at.y * side + start + t.x];
    b_tile[t.y * width + t.x] = b[(start + t.y) * side + at.x];
    k::barrier();
    for (auto i : k::range(width)) sum += a_tile[t.y * width + i] * b_tile[i * width + t.x];
    k::barrier();
  }
  c[at.y * side + at.x] = sum;
}

void mandelbrot(k::Out<uint32_t> steps, k::U32 side, k::U32 most_steps) {
  auto at = k::global_id();
  auto pixel = 3.0F / k::cast<float>(side);
  auto cx = k::cast<float>(at.x) * pixel - 2.0F;
  auto cy = k::cast<float>(at.y) * pixel - 1.5F;
  k::Var<float> x;
  k::Var<float> y;
  k::Var<uint32_t> step;
  for (auto _ : k::loop()) {
    k::break_if((step >= most_steps) | (x * x + y * y > 4.0F));
    auto next_x = x * x - y * y + cx;
    y = 2.0F * x * y + cy;
    x = next_x;
    ++step;
  }
  steps[at.y * side + at.x] = step;
}

const Offer offer{Kernel{"saxpy", saxpy},          Kernel{"gelu", gelu},           Kernel{"softmax", softmax},
                  Kernel{"tree_sum", tree_sum},    Kernel{"transpose", transpose}, Kernel{"matmul", matmul},
                  Kernel{"mandelbrot", mandelbrot}};

}  // namespace
}  // namespace bench
