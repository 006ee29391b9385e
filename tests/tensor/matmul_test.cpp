#include <cmath>
#include <numbers>

#include "client/state.hpp"
#include "conformance/second_compiler.hpp"
#include "drivers/vendor_files.hpp"
#include "runtime/check/backend.hpp"
#include "tensor/call.hpp"
#include "tensor/fixture.hpp"
#include "tensor/shape.hpp"

namespace anydev::testing {
namespace {

double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::relu: return x < 0 ? 0 : x;
    case Activation::gelu: return x / 2 * (1 + std::erf(x / std::numbers::sqrt2));
    case Activation::gelu_tanh:
      return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    case Activation::silu: return x / (1 + std::exp(-x));
    default: return x;
  }
}

HostArray product_of(const HostArray& a, const HostArray& b, const Shape& shape) {
  const std::int64_t depth = a.shape[a.shape.size() - 1];
  return {shape, [&](const Shape& i) {
            Shape left = i;
            Shape right = i;
            double total = 0;
            for (std::int64_t n = 0; n < depth; ++n) {
              left[i.size() - 1] = right[i.size() - 2] = n;
              total += a[left] * b[right];
            }
            return total;
          }};
}

/// Half the time it is stored transposed.
Sample matrix(Sampler& sampler, const Shape& batch, std::int64_t rows, std::int64_t columns, DType dtype) {
  if (sampler.one_in(2)) return sampler.any(tensor::joined(batch, {rows, columns}), dtype);
  const Tensor transposed = sampler.any(tensor::joined(batch, {columns, rows}), dtype).tensor.transpose();
  return {transposed, HostArray(transposed)};
}

void check_matmul(Sampler& sampler, const Shape& batch, std::int64_t rows, std::int64_t columns, std::int64_t depth,
                  DType dtype, double step_error) {
  const Shape shape = tensor::joined(batch, {rows, columns});
  const bool whole_left = sampler.one_in(2);
  const Sample a = matrix(sampler, whole_left ? batch : sampler.narrowed(batch), rows, depth, dtype);
  const Sample b = matrix(sampler, whole_left ? sampler.narrowed(batch) : batch, depth, columns, dtype);
  const std::optional<Sample> bias =
      sampler.one_in(3) ? std::nullopt : std::optional(sampler.any(sampler.narrowed(shape), sampler.model_dtype()));
  const std::optional<Sample> residual =
      sampler.one_in(3) ? std::optional(sampler.any(sampler.narrowed(shape), dtype)) : std::nullopt;
  const MatmulOptions options{0.125F, bias ? std::optional(bias->tensor) : std::nullopt,
                              sampler.one_in(2) ? Activation::none : static_cast<Activation>(sampler.between(1, 4)),
                              residual ? std::optional(residual->tensor) : std::nullopt};
  const HostArray sums = product_of(a.host, b.host, shape);
  const HostArray due(shape, [&](const Shape& i) {
    return activated(options.activation, sums[i] / 8 + (bias ? bias->host[i] : 0)) + (residual ? residual->host[i] : 0);
  });

  sampler.may_repeat = false;
  const bool into = sampler.one_in(3);
  const Tensor result = into ? sampler.any(shape, sampler.model_dtype()).tensor : matmul(a.tensor, b.tensor, options);
  if (into) matmul_into(result, a.tensor, b.tensor, options);
  // A repeated element makes every term the same, so the bound is for sums that do not cancel.
  EXPECT_TRUE(matches(
      result, into ? result.dtype() : dtype, due,
      [&](const Shape& i) { return step_error * (std::abs(sums[i]) + 64) * (4 + static_cast<double>(depth) / 16); }))
      << layout_of(a.tensor) << layout_of(b.tensor) << layout_of(result) << static_cast<int>(options.activation);
}

TEST_P(Tensors, MatmulOfAnyLayout) {
  for_each_seed([&](Sampler& sampler) {
    const Shape batch = sampler.one_in(2) ? Shape() : sampler.shape(1, 6, is_slow() ? 2 : 6);
    const std::int64_t rows = sampler.size(is_slow() ? 70 : 140);
    const std::int64_t columns = sampler.size(is_slow() ? 40 : 140);
    const std::int64_t depth = sampler.size(is_slow() ? 70 : 100);
    check_matmul(sampler, batch, rows, columns, depth, sampler.model_dtype(), step_error());
  });
}

TEST_P(Tensors, MatmulInPacksOfEachOrder) {
  for (std::uint32_t seed = 0; seed < (is_slow() ? 4 : 8); ++seed) {
    Sampler sampler(client(), seed);
    sampler.dense = true;
    check_matmul(sampler, {}, 24, 16, 72, static_cast<DType>(seed % 3), step_error());
  }
}

// A T4 has matrix units for f16 alone, and a GTX 1660 has none. Neither copies in the background.
TEST(OlderCards, MultiplyInPacksWithoutSomeMatrixUnits) {
  for (const bool has_f16_units : {false, true}) {
    Properties card = checker().properties();
    card.matrix_f16 = has_f16_units;
    card.matrix_bf16 = card.matrix_groups = card.background_copies = false;
    const Client client = detail::make_client(Device::cpu(), claiming(card, runtime::check::open_checker()));
    for (std::uint32_t seed = 0; seed < 6; ++seed) {
      Sampler sampler(client, seed);
      sampler.dense = true;
      check_matmul(sampler, {}, 24, 16, 40, static_cast<DType>(seed % 3), 0x1p-23);
    }
  }
}

// As every card from sm_80 does, but for the H100.
TEST(OlderCards, MultiplyLargeTilesByWarps) {
  Properties card = checker().properties();
  card.matrix_groups = false;
  Sampler sampler(detail::make_client(Device::cpu(), claiming(card, runtime::check::open_checker())), 2);
  sampler.dense = true;
  check_matmul(sampler, {}, 136, 72, 40, DType::bf16, 0x1p-23);
}

TEST(MatrixGroups, TheWidestTileAssembles) {
  std::optional<Client> card;
  try {
    card = client_of("ptxas/checker");
  } catch (const Error& error) {
    SKIP_FOR_LACK_OF(error.detail());
  }
  Sampler sampler(*card, 2);
  sampler.dense = true;
  check_matmul(sampler, {}, 72, 136, 40, DType::bf16, 0x1p-23);
}

TEST_P(Tensors, MatmulOfTheWidestTilesInEachOrder) {
  if (!client().properties().matrix_groups || is_slow()) GTEST_SKIP() << "they are for a card with matrix_groups";
  Sampler sampler(client(), 0);
  sampler.dense = true;
  const std::int64_t batches = client().properties().processors;
  // Deep enough to go round the stages.
  constexpr std::int64_t rows = 72;
  constexpr std::int64_t depth = 328;
  for (const std::int64_t columns : {136, 72, 40}) {
    const DType dtype = columns == 72 ? DType::f16 : DType::bf16;
    const Sample a = sampler.any({rows, depth}, dtype);
    const Sample b = sampler.any({depth, columns}, dtype);
    const HostArray due = product_of(a.host, b.host, {rows, columns});
    const auto in_each_order = [&](const Tensor& matrix) {
      const Tensor batch = matrix.broadcast(tensor::joined({batches}, matrix.shape()));
      return std::array{batch.contiguous(), batch.transpose().contiguous().transpose()};
    };
    const Tensor result = Tensor::uninitialized(client(), {batches, rows, columns}, DType::f32);
    for (const Tensor& left : in_each_order(a.tensor)) {
      for (const Tensor& right : in_each_order(b.tensor)) {
        matmul_into(result, left, right);
        EXPECT_TRUE(matches(result[batches - 1], DType::f32, due, [](const Shape&) { return 0.01; })) << columns;
      }
    }
  }
}

TEST_P(Tensors, MatmulOfManyTiles) {
  Sampler sampler(client(), 2);
  if (!is_slow() || GetParam() == "qemu/aarch64") {
    check_matmul(sampler, {}, 7, 70, 1100, DType::f32, step_error());
    check_matmul(sampler, {}, 750, 9, 30, DType::f16, step_error());
  }
  // A GPU takes its large tiles once they would fill it.
  const std::int64_t batches =
      client().properties().vector_lanes != 0 ? 1 : std::max(client().properties().processors, 1U);
  if (is_slow() && client().properties().processors == 0) return;
  sampler.dense = true;
  for (const DType dtype : {DType::bf16, DType::f32}) check_matmul(sampler, batches, 136, 72, 40, dtype, step_error());
}

TEST_P(Tensors, MatmulOfMoreThanOneBandOfPieces) {
  if (is_slow() && GetParam() != "checker") GTEST_SKIP() << "of the slow subjects, the checker is enough";
  Sampler sampler(client(), 2);
  sampler.dense = true;
  check_matmul(sampler, {}, 1100, 66, 8, DType::bf16, step_error());
}

TEST_P(Tensors, ABatchSharesOneMatrixWhateverTheResultsLayout) {
  Sampler sampler(client(), 1);
  sampler.dense = true;
  const auto small = [&] { return static_cast<double>(sampler.between(-3, 3)); };
  const Sample a = sampler.lay_out({2, 3, 4}, DType::f32, small);
  const Sample b = sampler.lay_out({4, 5}, DType::f32, small);
  for (const Tensor& result :
       {Tensor::zeros(client(), {2, 3, 5}), Tensor::zeros(client(), {3, 2, 5}).transpose(0, 1)}) {
    matmul_into(result, a.tensor, b.tensor);
    EXPECT_TRUE(matches(result, DType::f32, product_of(a.host, b.host, result.shape()))) << layout_of(result);
  }
}

TEST_P(Tensors, ActivationsAreAccurate) {
  const Sample x = Sampler(client(), 1).any({64, 1}, DType::f32);
  const Tensor one = Tensor::full(client(), {1, 1}, 1);
  for (const Activation activation : {Activation::gelu, Activation::gelu_tanh, Activation::silu}) {
    const HostArray due(x.host.shape, [&](const Shape& i) { return activated(activation, x.host[i]); });
    EXPECT_TRUE(matches(matmul(x.tensor, one, {.activation = activation}), DType::f32, due, [&](const Shape&) {
      return 16 * step_error();
    })) << static_cast<int>(activation);
  }
}

TEST_P(Tensors, RowsOfWholePacksMayStartOffOne) {
  Sampler sampler(client(), 1);
  sampler.dense = true;
  const auto small = [&] { return static_cast<double>(sampler.between(-3, 3)); };
  const Tensor x = sampler.lay_out({16, 24}, DType::f16, small).tensor.slice(1, 1, 17);
  const HostArray host(x);
  // Only hardware faults on a pack that is not aligned.
  EXPECT_FALSE(tensor::starts_on_a_pack(x, 8));
  EXPECT_TRUE(matches(x.clone(), DType::f16, host));
  EXPECT_TRUE(matches(matmul(x, x), DType::f16, product_of(host, host, x.shape())));
}

TEST_P(Tensors, AVectorIsARowOnTheLeftAndAColumnOnTheRight) {
  const Tensor m = Tensor::upload(client(), std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  const Tensor v = Tensor::upload(client(), std::vector<float>{1, 10});
  EXPECT_EQ(matmul(v, m).shape(), Shape(2, 2));
  EXPECT_EQ(matmul(v, m).download<float>(), (std::vector<float>{31, 42, 75, 86}));
  EXPECT_EQ(matmul(m, v, {.bias = v}).download<float>(), (std::vector<float>{22, 53, 66, 97}));
  EXPECT_EQ(matmul(v, v, {.dtype = DType::f16}).dtype(), DType::f16);
  EXPECT_EQ(matmul(v, v).shape(), Shape());
  EXPECT_EQ(matmul(v, v).item<float>(), 101);
}

TEST_P(Tensors, AProductMayOverwriteItsOperands) {
  Sampler sampler(client(), 1);
  const Sample x = sampler.lay_out({70, 70}, DType::f32, [&] { return static_cast<double>(sampler.between(-3, 3)); });
  const Tensor square = x.tensor.clone();
  matmul_into(square, square, square, {.bias = square});
  const HostArray sums = product_of(x.host, x.host, x.host.shape);
  EXPECT_TRUE(matches(square, DType::f32, HostArray(sums.shape, [&](const Shape& i) { return sums[i] + x.host[i]; })));
  matmul_into(square, x.tensor, x.tensor, {.scale = -1, .residual = square});
  EXPECT_TRUE(matches(square, DType::f32, x.host));
  matmul_into(square, x.tensor, x.tensor, {.scale = 0, .residual = square.transpose()});
  EXPECT_TRUE(matches(square.transpose(), DType::f32, x.host));
  EXPECT_TRUE(says(error_of([&] { matmul(square, square.to(DType::f16)); }), Reason::invalid_argument, "f32 and f16"));
}

}  // namespace
}  // namespace anydev::testing
