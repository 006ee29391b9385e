// Tensors whose places or counts need 64 bits.

#include <cmath>

#include "tensor/fixture.hpp"

namespace anydev::testing {
namespace {

constexpr std::int64_t past_31_bits = (std::int64_t{1} << 31) + 1000;
constexpr std::int64_t past_32_bits = (std::int64_t{1} << 32) + 1000;

TEST_P(Tensors, MoreThanTwoBillionElements) {
  // One of the CPU's instruction sets is enough.
  if (is_slow() || (client().device().is_cpu() && GetParam() != subjects().at(3)))
    GTEST_SKIP() << "it would take too long";
  if (client().properties().max_buffer_bytes < 3 * past_31_bits) GTEST_SKIP() << "the device has no room";
  const Tensor x = Tensor::full(client(), {past_31_bits}, 1, DType::u8);
  x[-2].assign(Tensor::full(client(), {}, 7));
  map_into(x, [](k::U8 value) { return value + 1; }, x);
  EXPECT_EQ(x.slice(0, -3).download<int>(), (std::vector{2, 8, 2}));
  EXPECT_EQ(sum(x).item<std::int64_t>(), 2 * past_31_bits + 6);
  EXPECT_EQ(argmax(x).item<std::int64_t>(), past_31_bits - 2);
  EXPECT_EQ(take(x, 0, Tensor::upload(client(), std::vector{-2, 5})).download<int>(), (std::vector{8, 2}));
  // A plain f32 sum would stop at 2^24.
  EXPECT_FLOAT_EQ(sum(Tensor::full(client(), {}, 1).broadcast({2, past_31_bits})).item<float>(),
                  static_cast<float>(2 * past_31_bits));
  const Tensor rows = Tensor::upload(client(), std::vector{0.0F, 0.0F, 1.0F}, {3, 1}).broadcast({3, past_31_bits});
  EXPECT_EQ(argmax(rows).item<std::int64_t>(), 2 * past_31_bits);
  client().trim();
}

TEST_P(Tensors, EveryOperationReachesAcrossALargeBuffer) {
  if (GetParam() == "checker" || client().properties().max_buffer_bytes < 3 * past_31_bits)
    GTEST_SKIP() << "the device has no room";
  // Little of it is ever touched. Places in 32 bits would go wrong for certain only past the second of these.
  const std::int64_t gap = client().properties().max_buffer_bytes < 3 * past_32_bits ? past_31_bits : past_32_bits;
  const Buffer<Half> memory = client().uninitialized<Half>(gap + 1000);
  const Tensor far(client(), memory, {2, 16}, {gap, 1});
  Sampler sampler(client(), 1);
  const Tensor near =
      sampler.lay_out({2, 16}, DType::f16, [&] { return static_cast<double>(sampler.between(-9, 9)); }).tensor.clone();
  far.assign(near);
  const Kernel last{"last", [](k::TensorIn<Half, 2> x, k::Out<Half> y) { y[0] = x[x.size(0) - 1, x.size64(1) - 1]; }};
  const auto results = [&](const Tensor& x) {
    const Tensor corner = Tensor::zeros(client(), {}, DType::f16);
    client().launch(last, {.blocks = 1, .block = 1}, x, corner);
    return std::array{x + 1,           sum(x, 0),
                      max(x, 1),       argmax(x),
                      scan(x),         softmax(x),
                      layer_norm(x),   matmul(x, x.transpose()),
                      matmul(x, x[0]), take(x, 0, argmax(x, 0)),
                      corner};
  };
  const std::array due = results(near);
  const std::array found = results(far);
  for (std::size_t i = 0; i < due.size(); ++i)
    EXPECT_TRUE(matches(found.at(i), due.at(i).dtype(), HostArray(due.at(i)))) << i;

  // A transposed copy, which goes in squares.
  const Tensor columns(client(), memory, {256, 16}, {1, gap / 15});
  const Sample sample = sampler.any(columns.shape(), DType::f16);
  for (int column = 0; column < 16; ++column) columns.select(1, column).assign(sample.tensor.select(1, column));
  EXPECT_TRUE(matches(columns.clone(), DType::f16, sample.host));
}

}  // namespace
}  // namespace anydev::testing
