// Reductions and scans.

#include <cmath>
#include <map>
#include <numeric>

#include "tensor/fixture.hpp"

namespace anydev::testing {
namespace {

using Values = std::vector<double>;

double join(Scan kind, double a, double b) {
  if (kind == Scan::sum || std::isnan(a) || std::isnan(b)) return a + b;
  return kind == Scan::min ? std::min(a, b) : std::max(a, b);
}

double fold(Scan kind, const Values& values) {
  return std::accumulate(values.begin() + 1, values.end(), values[0],
                         [&](double a, double b) { return join(kind, a, b); });
}

double first_greatest(const Values& values) {
  const auto nan = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
  return static_cast<double>((nan != values.end() ? nan : std::ranges::max_element(values)) - values.begin());
}

DType any_dtype(Sampler& sampler) {
  return sampler.one_in(4) ? sampler.one_of({DType::f64, DType::i8, DType::i64, DType::u32, DType::boolean})
                           : sampler.model_dtype();
}

/// Errors in a sum of numbers near 2 grow with the square root of their count. A repeated element's do not cancel, and
/// grow with the total.
double sum_slack(DType dtype, std::size_t count, double total) {
  if (roundoff(dtype) == 0) return 0;
  // The most that one running sum takes: a scan of a CPU's longest piece, a warp at a time.
  const double additions = std::clamp(static_cast<double>(count) / 32, 256.0, 1024.0);
  return roundoff(dtype == DType::f64 ? dtype : DType::f32) *
         (400 * std::sqrt(count) + additions / 2 * std::abs(total));
}

void check_reductions(const Sample& x, const std::optional<Axes>& axes, bool keep) {
  SCOPED_TRACE(layout_of(x.tensor) + (axes ? to_string(*axes) : "all"));
  const auto is_reduced = [&](std::size_t axis) {
    return !axes || std::ranges::any_of(*axes, [&](std::int64_t a) {
      return std::cmp_equal(a < 0 ? a + std::ssize(x.host.shape) : a, axis);
    });
  };
  const auto kept_of = [&](const Shape& numbers, std::int64_t instead) {
    std::vector<std::int64_t> kept;
    for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
      if (keep || !is_reduced(axis)) kept.push_back(is_reduced(axis) ? instead : numbers[axis]);
    }
    return kept;
  };
  std::map<std::vector<std::int64_t>, Values> groups;
  for_each_index(x.host.shape, [&](const Shape& index) { groups[kept_of(index, 0)].push_back(x.host[index]); });
  const auto due = [&](const auto& of) {
    return HostArray(kept_of(x.host.shape, 1),
                     [&](const Shape& index) { return of(groups.at({index.begin(), index.end()})); });
  };

  const DType dtype = x.tensor.dtype();
  const ReduceOptions options{.keep_axes = keep};
  const HostArray sums = due([](const Values& v) { return fold(Scan::sum, v); });
  EXPECT_TRUE(matches(sum(x.tensor, axes, options), roundoff(dtype) == 0 ? DType::i64 : dtype, sums,
                      [&](const Shape& i) { return sum_slack(dtype, groups.begin()->second.size(), sums[i]); }));
  EXPECT_TRUE(matches(min(x.tensor, axes, options), dtype, due([](const Values& v) { return fold(Scan::min, v); })));
  EXPECT_TRUE(matches(max(x.tensor, axes, options), dtype, due([](const Values& v) { return fold(Scan::max, v); })));
  EXPECT_TRUE(matches(argmax(x.tensor, axes, options), DType::i64, due(first_greatest)));
}

void check_scan(const Sample& x, std::size_t axis, Scan kind) {
  HostArray due = x.host;
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < due.shape.size(); ++later)
    stride *= static_cast<std::size_t>(due.shape[later]);
  for (std::size_t i = 0; i < due.values.size(); ++i) {
    if (i / stride % static_cast<std::size_t>(due.shape[axis]) != 0)
      due.values[i] = join(kind, due.values[i - stride], due.values[i]);
  }
  const DType dtype = x.tensor.dtype();
  EXPECT_TRUE(matches(scan(x.tensor, static_cast<int>(axis), kind),
                      kind == Scan::sum && roundoff(dtype) == 0 ? DType::i64 : dtype, due,
                      [&](const Shape& i) {
                        return kind == Scan::sum ? sum_slack(dtype, static_cast<std::size_t>(i[axis]) + 1, due[i]) : 0;
                      }))
      << layout_of(x.tensor) << "axis " << axis << ", kind " << static_cast<int>(kind);
}

TEST_P(Tensors, ReduceAlongAnyAxes) {
  for_each_seed([&](Sampler& sampler) {
    const Shape shape = sampler.shape(1, 8, budget());
    Axes axes;
    for (std::int64_t axis = std::ssize(shape); axis-- > 0;) {
      if (sampler.one_in(2)) axes.push_back(sampler.one_in(2) ? axis : axis - std::ssize(shape));
    }
    const Sample x = sampler.any(shape, any_dtype(sampler));
    check_reductions(x, sampler.one_in(5) ? std::nullopt : std::optional(axes), sampler.one_in(2));
  });
}

TEST_P(Tensors, ScanAlongAnyAxis) {
  for_each_seed([&](Sampler& sampler) {
    const Shape shape = sampler.shape(1, 8, budget());
    const Sample x = sampler.any(shape, any_dtype(sampler));
    const auto axis = static_cast<std::size_t>(sampler.between(0, std::ssize(shape) - 1));
    check_scan(x, axis, sampler.one_of({Scan::sum, Scan::sum, Scan::min, Scan::max}));
  });
}

TEST_P(Tensors, LongLinesAreReducedAndScannedInPieces) {
  Sampler sampler(client(), 5);
  sampler.dense = true;
  // Few distinct values, so that the greatest is in many pieces.
  for (const Shape& shape : {Shape(40'008, 1), Shape(300, 17)}) {
    const Sample x = sampler.lay_out(
        shape, DType::f16, [&] { return sampler.one_in(200) ? 2 : static_cast<double>(sampler.between(-1, 1)); });
    check_reductions(x, 0, false);
    check_scan(x, 0, Scan::sum);
  }
}

TEST_P(Tensors, ColumnsLargerThanTheCachesAreReducedAndScanned) {
  if (is_slow()) GTEST_SKIP() << "it would take too long";
  constexpr int batches = 2;
  constexpr int rows = 1301;
  constexpr int columns = 811;
  std::vector<int> values;
  std::vector<std::int64_t> running;
  std::vector<std::int64_t> sums(std::size_t{batches} * columns);
  std::vector<std::int64_t> greatest_at(sums.size());
  std::vector<int> greatest(sums.size(), -1);
  for (int i = 0; i < batches * rows * columns; ++i) {
    const int value = values.emplace_back(static_cast<int>(static_cast<std::uint32_t>(i) * 0x9E3779B1U >> 23U));
    const int line = i / columns / rows * columns + i % columns;
    running.push_back(sums[line] += value);
    if (value <= greatest[line]) continue;
    greatest[line] = value;
    greatest_at[line] = i / columns % rows;
  }
  const Tensor x = Tensor::upload(client(), values, {batches, rows, columns});
  EXPECT_EQ(sum(x, 1).download<std::int64_t>(), sums);
  EXPECT_EQ(argmax(x, 1).download<std::int64_t>(), greatest_at);
  EXPECT_EQ(scan(x, 1).download<std::int64_t>(), running);
}

TEST_P(Tensors, AxesAreGivenAsANumberOrAList) {
  const Tensor x = Tensor::full(client(), {2, 3, 4}, 1);
  EXPECT_EQ(sum(x, {0, -1}).download<float>(), std::vector(3, 8.F));
  EXPECT_EQ(sum(x, std::vector{1, 2}).shape(), Shape(2));
  EXPECT_EQ(sum(x, {0}).shape(), Shape(3, 4));
  EXPECT_EQ(sum(x, {}).shape(), Shape());
  EXPECT_EQ(sum(x, Axes()).shape(), x.shape());
}

TEST_P(Tensors, TiesGoToTheFirstInRowMajorOrder) {
  Sampler sampler(client(), 1);
  sampler.dense = true;
  // The longer axis is reduced first, so the other's order is not the answer's.
  const Tensor x =
      sampler.lay_out({16, 3, 5}, DType::f32, [&] { return sampler.one_in(4) ? 1.0 : 0.0; }).tensor.transpose();
  check_reductions({x, HostArray(x)}, Axes(1, 2), false);
}

TEST_P(Tensors, HalvesAreSummedInF32) {
  // In f16 the sum would stop at 2,048, and in bf16 at 256.
  for (const DType dtype : {DType::f16, DType::bf16}) {
    const Tensor ones = Tensor::full(client(), {1}, 1, dtype).broadcast({is_slow() ? 8192 : 32768});
    EXPECT_EQ(sum(ones).item<std::int64_t>(), ones.size());
    EXPECT_EQ(scan(ones)[-1].item<std::int64_t>(), ones.size());
    EXPECT_EQ(matmul(ones, ones).item<std::int64_t>(), ones.size());
  }
  // Nor are the totals between two passes rounded: these are too large for f16.
  const Tensor opposed = Tensor::upload(client(), std::vector{60'000.0F, -60'000.0F}, {2, 1}).to(DType::f16);
  EXPECT_EQ(sum(opposed.broadcast({2, 4})).item<float>(), 0);
}

TEST_P(Tensors, TheGreatestMayBeMinusInfinity) {
  where_floats_are_ieee([&] {
    const Tensor x = Tensor::full(client(), {2, 70}, -HUGE_VAL);
    EXPECT_EQ(max(x).item<float>(), -INFINITY);
    EXPECT_EQ(argmax(x, 1).download<int>(), (std::vector{0, 0}));
  });
}

}  // namespace
}  // namespace anydev::testing
