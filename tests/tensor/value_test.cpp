// Making tensors, their views, moving them, and printing them.

#include <gmock/gmock.h>

#include <numeric>
#include <ranges>
#include <sstream>

#include "tensor/fixture.hpp"
#include "under_caps.hpp"

namespace anydev::testing {
namespace {

using Ints = std::vector<int>;
constexpr Reason invalid = Reason::invalid_argument;

Tensor counting(const Shape& shape, const Client& client = client_of("interpreter")) {
  Ints numbers(static_cast<std::size_t>(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies())));
  std::iota(numbers.begin(), numbers.end(), 0);
  return Tensor::upload(client, numbers, shape);
}

TEST(Tensor, SlicesCountFromEitherEndAndInEitherDirection) {
  const Tensor x = counting({6});
  EXPECT_EQ(x.slice(0, 1, 5, 2).download<int>(), (Ints{1, 3}));
  EXPECT_EQ(x.slice(0, -2).download<int>(), (Ints{4, 5}));
  EXPECT_EQ(x.slice(-1, {}, -4).download<int>(), (Ints{0, 1}));
  EXPECT_EQ(x.slice(0, {}, {}, -2).download<int>(), (Ints{5, 3, 1}));
  EXPECT_EQ(x.slice(0, 4, 1, -2).slice(0, {}, {}, -1).download<int>(), (Ints{2, 4}));
  EXPECT_EQ(x.slice(0, 2, {}, INT64_MAX).download<int>(), Ints{2});
  EXPECT_EQ(x.slice(0, 2, {}, INT64_MIN).download<int>(), Ints{2});
  EXPECT_TRUE(x.slice(0, 6).empty());
  EXPECT_TRUE(x.slice(0, 4, 2).empty());
  EXPECT_EQ(x[-1].item<int>(), 5);
}

TEST(Tensor, ViewsShareTheirMemory) {
  const Tensor x = counting({2, 3, 4});
  EXPECT_EQ(x.permute({2, 0, -2}).shape(), Shape(4, 2, 3));
  EXPECT_EQ(x.select(1, 2).transpose().download<int>(), (Ints{8, 20, 9, 21, 10, 22, 11, 23}));
  x.permute({2, 0, 1}).reshape({4, 6})[3].slice(0, 0, 2).assign(Tensor::full(x.client(), {}, -1));
  EXPECT_EQ(x[0].download<int>(), (Ints{0, 1, 2, -1, 4, 5, 6, -1, 8, 9, 10, 11}));
  EXPECT_EQ(x[1][0].slice(0, 0, 2).broadcast({2, 2}).download<int>(), (Ints{12, 13, 12, 13}));
  EXPECT_EQ(x.contiguous().memory().native().handle, x.memory().native().handle);
  EXPECT_NE(x.clone().memory().native().handle, x.memory().native().handle);
}

TEST(Tensor, AReshapeKeepsTheOrderAndCopiesOnlyWhenItMust) {
  int views = 0;
  int copies = 0;
  for (std::uint32_t seed = 0; seed < 400; ++seed) {
    Sampler sampler(client_of("interpreter"), seed);
    Shape from;
    Shape to;
    // Two groupings of one list of factors.
    for (std::int64_t factors = sampler.between(1, 5); factors > 0; --factors) {
      const std::int64_t factor = sampler.between(1, 3);
      for (Shape* shape : {&from, &to}) {
        if (shape->empty() || sampler.one_in(2)) shape->push_back(1);
        (*shape)[shape->size() - 1] *= factor;
      }
    }
    const Sample x = sampler.any(from, DType::i32);
    const Tensor reshaped = x.tensor.reshape(to);
    ASSERT_EQ(HostArray(reshaped).values, x.host.values) << layout_of(x.tensor) << to_string(to);
    const bool is_view = reshaped.memory().native().handle == x.tensor.memory().native().handle;
    ++(is_view ? views : copies);
    ASSERT_TRUE(is_view || (!reshaped.is_writable() && !x.tensor.is_contiguous() && from != to));
  }
  EXPECT_GT(views, 100);
  EXPECT_GT(copies, 10);
}

TEST(Tensor, ConcatJoinsAlongAnAxis) {
  const Tensor x = counting({2, 2});
  EXPECT_EQ(concat({x, x.slice(0, 0, 0), x.slice(0, 1)}).download<int>(), (Ints{0, 1, 2, 3, 2, 3}));
  EXPECT_EQ(concat({x.slice(1, 1), x.transpose()}, -1).download<int>(), (Ints{1, 0, 2, 3, 1, 3}));
  EXPECT_TRUE(says(error_of([&] { concat({x, x.slice(1, 1)}); }), invalid, "[2, 2]", "[2, 1]"));
  EXPECT_TRUE(says(error_of([&] { concat({x, x.to(DType::f32)}); }), invalid, "i32", "f32"));
  EXPECT_TRUE(says(error_of([&] { concat({}); }), invalid, "no tensor"));
}

TEST(Tensor, ShapeErrorsNameBothShapes) {
  const Tensor x = counting({2, 3}).to(DType::f32);
  const Tensor y = counting({4, 5}).to(DType::f32);
  EXPECT_TRUE(says(error_of([&] { x + y; }), invalid, "[2, 3]", "[4, 5]"));
  EXPECT_TRUE(says(error_of([&] { x.assign(y); }), invalid, "[2, 3]", "[4, 5]"));
  EXPECT_TRUE(says(error_of([&] { x.reshape({4, -1}); }), invalid, "[2, 3]", "[4, -1]"));
  EXPECT_TRUE(says(error_of([&] { x.reshape({-1, -1}); }), invalid, "[2, 3]", "[-1, -1]"));
  EXPECT_TRUE(says(error_of([&] { x.broadcast({3, 3}); }), invalid, "[2, 3]", "[3, 3]"));
  EXPECT_TRUE(says(error_of([&] { x.broadcast({3}); }), invalid, "[2, 3]", "[3]"));
  EXPECT_TRUE(says(error_of([&] { matmul(x, y); }), invalid, "[2, 3]", "[4, 5]"));
  EXPECT_TRUE(says(error_of([&] { matmul(x.broadcast({7, 2, 3}), x.transpose().broadcast({6, 3, 2})); }), invalid,
                   "[7, 2, 3]", "[6, 3, 2]"));
  EXPECT_TRUE(says(error_of([&] { matmul_into(y, x, x.transpose()); }), invalid, "[2, 2]", "[4, 5]"));
  EXPECT_TRUE(says(error_of([&] { matmul(x, x.transpose(), {.bias = y[0]}); }), invalid, "[2, 2]", "[5]"));
  EXPECT_TRUE(says(error_of([&] { layer_norm(x, {.weight = y[0]}); }), invalid, "weight", "[2, 3]", "[5]"));
  EXPECT_TRUE(says(error_of([&] { gather(x, 0, counting({4, 5})); }), invalid, "[2, 3]", "[4, 5]"));
  EXPECT_TRUE(says(error_of([&] { x.item<float>(); }), invalid, "[2, 3]", "item()"));
}

TEST(Tensor, BadLayoutsAndAxesAreRefused) {
  const Tensor x = counting({2, 3});
  const Client& client = x.client();
  EXPECT_TRUE(says(error_of([&] { x.size(2); }), invalid, "[2, 3] has no axis 2"));
  EXPECT_TRUE(says(error_of([&] { x.slice(1, 0, 4); }), invalid, "bound 4", "[2, 3]"));
  EXPECT_TRUE(says(error_of([&] { x.slice(1, 0, 1, 0); }), invalid, "step is 0"));
  EXPECT_TRUE(says(error_of([&] { x[-3]; }), invalid, "index -3"));
  EXPECT_TRUE(says(error_of([&] { x.permute({0, -2}); }), invalid, "twice"));
  EXPECT_TRUE(says(error_of([&] { x.permute({0}); }), invalid, "leaves out"));
  EXPECT_TRUE(says(error_of([&] { x.reshape({1, 1, 1, 1, 1, 1, 1, 2, 3}); }), invalid, "at most 8 axes"));
  EXPECT_TRUE(says(error_of([&] { Tensor::zeros(client, {2, -3}); }), invalid, "negative"));
  EXPECT_TRUE(says(error_of([&] { Tensor::zeros(client, {1LL << 40, 0, 1LL << 40}); }), invalid, "2^56"));
  EXPECT_TRUE(says(error_of([&] { Tensor(client, x.buffer<int>(), {2, 3}, {4, 1}); }), invalid, "buffer of 6"));
  EXPECT_TRUE(says(error_of([&] { Tensor(client, x.buffer<int>(), {2}, {-1}); }), invalid, "buffer of 6"));
  EXPECT_TRUE(says(error_of([&] { Tensor(client, x.buffer<int>(), {2}, {1}, INT64_MAX); }), invalid, "buffer of 6"));
  EXPECT_TRUE(
      says(error_of([&] { Tensor(client, x.memory().slice(1, 8), DType::i32, {2}, {1}); }), invalid, "aligned"));
  EXPECT_TRUE(says(error_of([&] { Tensor(checker(), x.buffer<int>(), {6}); }), invalid, "another client"));
  EXPECT_TRUE(says(error_of([&] { Tensor::upload(client, std::vector<std::byte>(7), {2}, DType::f32); }), invalid,
                   "8 bytes", "7"));
  EXPECT_TRUE(says(error_of([&] { x.buffer<float>(); }), invalid, "i32", "f32"));
  EXPECT_TRUE(says(error_of([&] { x.transpose().buffer<int>(); }), invalid, "contiguous()"));
}

TEST(Tensor, PastALimitIsRefusedAtOnce) {
  under_caps([] {
    const Client client = anydev::client(Device::cpu());
    const Tensor one = Tensor::zeros(client, {1, 1, 1, 1, 1, 1, 1, 1});
    EXPECT_TRUE(says(error_of([&] { take(one, 0, Tensor::zeros(client, {1, 1}, DType::i32)); }), invalid, "8 axes"));
    EXPECT_TRUE(says(error_of([&] { one.reshape(std::views::iota(0LL)); }), invalid, "8 axes"));

    // These views cost nothing, and each result below would be vast.
    const Tensor row = Tensor::zeros(client, {}).broadcast({1, 1LL << 56});
    const Tensor half = row.slice(1, 0, 1LL << 24);
    EXPECT_TRUE(says(error_of([&] { row.broadcast({2, 1LL << 56}); }), invalid, "2^56"));
    EXPECT_TRUE(says(error_of([&] { row + row.transpose(); }), invalid, "2^56"));
    EXPECT_TRUE(says(error_of([&] { matmul(row.transpose(), row); }), invalid, "2^56"));
    EXPECT_TRUE(says(error_of([&] { concat(std::vector(200, row), 1); }), invalid, "2^56"));
    EXPECT_EQ(error_of([&] { row.download<double>(); }).reason(), Reason::out_of_memory);
    EXPECT_EQ(error_of([&] { softmax(row); }).reason(), Reason::out_of_memory);
    EXPECT_EQ(error_of([&] { matmul(half.transpose(), half); }).reason(), Reason::out_of_memory);
    EXPECT_THAT(to_string(row), ::testing::StartsWith("[[0, 0, 0, ..., 0, 0, 0]]"));
  });
}

TEST(Tensor, AStoreThatWouldBeLostOrRaceIsRefused) {
  const Tensor x = counting({2, 3});
  const Tensor windows(x.client(), x.buffer<int>(), {4, 3}, {1, 1});
  for (const Tensor& target : {x[0].broadcast({2, 3}), x.transpose().reshape({2, 3}), x.read_only()[0], windows})
    EXPECT_TRUE(says(error_of([&] { target.assign(x[1]); }), invalid, "read-only")) << layout_of(target);
  EXPECT_EQ(x.download<int>(), (Ints{0, 1, 2, 3, 4, 5}));
}

TEST(Tensor, AShapeIsIndexedAsAxesAreNamed) {
  const Shape shape{2, 3};
  EXPECT_EQ(shape[-1], 3);
  EXPECT_EQ(shape[-2], 2);
  for (const int axis : {2, -3}) EXPECT_TRUE(says(error_of([&] { shape[axis]; }), invalid, "[2, 3] has no axis"));
  static_assert(!std::is_convertible_v<bool, ReducedAxes>);
}

TEST(Tensor, AnOperandThatWasMovedFromIsRefused) {
  Tensor gone = Tensor::zeros(client(Device::cpu()), 4);
  const Tensor kept = std::move(gone);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the mistake.
  EXPECT_TRUE(says(error_of([&] { gone * 2; }), invalid, "moved from"));
}

TEST(Tensor, PrintsAsNestedLists) {
  const Client client = client_of("interpreter");
  EXPECT_EQ(to_string(Tensor::full(client, {}, 0.1, DType::bf16)), "0.1001 (bf16 [] on cpu)");
  EXPECT_EQ(to_string(Tensor::upload(client, std::array{1.5F, NAN, -INFINITY})), "[1.5, nan, -inf] (f32 [3] on cpu)");
  EXPECT_EQ(to_string(Tensor::upload(client, std::array{true, false})), "[true, false] (bool [2] on cpu)");
  EXPECT_EQ(to_string(Tensor::zeros(client, {3, 0})), "[] (f32 [3, 0] on cpu)");
  EXPECT_EQ(to_string(counting({2, 2, 3})),
            "[[[ 0,  1,  2],\n  [ 3,  4,  5]],\n\n [[ 6,  7,  8],\n  [ 9, 10, 11]]] (i32 [2, 2, 3] on cpu)");
  EXPECT_EQ((std::ostringstream() << counting({2000})).str(), "[0, 1, 2, ..., 1997, 1998, 1999] (i32 [2000] on cpu)");
  EXPECT_LT(to_string(counting({1}).broadcast({99, 99, 99, 99, 99, 99, 99, 99})).size(), 10'000);
}

TEST_P(Tensors, ConvertBetweenAnyDtypesAndLayouts) {
  for_each_seed([&](Sampler& sampler) {
    const auto any_dtype = [&] { return static_cast<DType>(sampler.between(0, static_cast<int>(DType::u64))); };
    const DType from = any_dtype();
    const DType to = any_dtype();
    const Sample x = sampler.lay_out(sampler.shape(0, 8, budget()), from,
                                     [&] { return static_cast<double>(sampler.between(0, 127)); });
    EXPECT_TRUE(matches(x.tensor.to(to), to, x.host)) << layout_of(x.tensor);
    EXPECT_TRUE(x.tensor.contiguous().is_contiguous());
    EXPECT_TRUE(matches(x.tensor.contiguous(), from, x.host)) << layout_of(x.tensor);
  });
}

TEST_P(Tensors, TransposedCopiesGoInSquares) {
  Sampler sampler(client(), 1);
  sampler.dense = true;
  for (const auto& [from, to] :
       {std::pair{DType::f16, DType::f32}, {DType::i64, DType::i64}, {DType::i8, DType::bf16}}) {
    const Tensor x = sampler.any({2, 70, 3, 17}, from).tensor.permute({0, 2, 3, 1}).slice(0, {}, {}, -1);
    EXPECT_TRUE(matches(x.to(to).contiguous(), to, HostArray(x))) << layout_of(x);
  }
  const Tensor wide = sampler.any({64, 129}, DType::f32).tensor;
  const Tensor target = Tensor::zeros(client(), {129, 64}).transpose();
  target.assign(wide);
  EXPECT_TRUE(matches(target, DType::f32, HostArray(wide)));
  const Sample square = sampler.any({65, 65}, DType::f32);
  square.tensor.assign(square.tensor.transpose());
  EXPECT_TRUE(matches(square.tensor.transpose(), DType::f32, square.host));
}

TEST_P(Tensors, FullHasItsValueInEachDtype) {
  EXPECT_EQ(Tensor::full(client(), {3}, -2.75, DType::f16).download<float>(), std::vector(3, -2.75F));
  EXPECT_EQ(Tensor::full(client(), {3}, -2.75, DType::i64).download<std::int64_t>(), std::vector<std::int64_t>(3, -2));
  EXPECT_EQ(Tensor::full(client(), {3}, 300, DType::u8).download<int>(), Ints(3, 255));
  EXPECT_EQ(Tensor::full(client(), {3}, 0.5, DType::boolean).download<bool>(), std::vector(3, true));
  EXPECT_EQ(Tensor::zeros(client(), {}).item<float>(), 0);
}

TEST_P(Tensors, MoveBetweenDevicesAndStreams) {
  const Tensor x = counting({2, 3}, client()).transpose();
  const Tensor elsewhere = x.to(interpreter());
  EXPECT_EQ(elsewhere.download<int>(), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(
      says(error_of([&] { map([](k::I32 a, k::I32 b) { return a + b; }, x, elsewhere); }), invalid, "to(client)"));
  EXPECT_EQ(x.to(client().device()).client(), client());
  EXPECT_TRUE(x.to(Device::cpu()).device().is_cpu());

  x.assign(Tensor::upload(elsewhere.client(), std::vector{7.0, 8.0}));
  EXPECT_EQ(x.download<int>(), (Ints{7, 8, 7, 8, 7, 8}));

  // Both exist beforehand, since reusing another stream's memory would order the two streams by itself.
  const Tensor other = Tensor::zeros(client().new_stream(), x.shape(), x.dtype());
  other.client().wait();
  client().wait();
  map_into(x, [](k::I32 a) { return a + 1; }, x);
  // The checker would report a read that is not ordered after that store.
  other.assign(x);
  // And a store that is not ordered after that read.
  map_into(x, [](k::I32 a) { return a + 1; }, x);
  client().wait();
  EXPECT_EQ(other.download<int>(), (Ints{8, 9, 8, 9, 8, 9}));
  EXPECT_EQ(x.to(other.client()).memory().native().handle, x.memory().native().handle);
}

TEST_P(Tensors, EmptyOnesGoThroughEveryOperation) {
  const Tensor none = Tensor::zeros(client(), {3, 0});
  const Tensor indices = Tensor::zeros(client(), {0}, DType::i32);
  for (const Tensor& result :
       {none + 1, none.to(DType::f16), softmax(none), softmax(none, 0), layer_norm(none), scan(none),
        none.transpose().reshape({3, 0}), none.to(interpreter()), take(Tensor::zeros(client(), {3, 2}), 1, indices),
        matmul(Tensor::zeros(client(), {3, 3}), none)})
    EXPECT_EQ(result.shape(), none.shape());
  EXPECT_EQ(max(none, 0).shape(), Shape(0));
  EXPECT_EQ(argmax(none, 0).shape(), Shape(0));
  EXPECT_EQ(sum(none, 1).download<float>(), std::vector(3, 0.0F));
  EXPECT_EQ(matmul(none, none.transpose(), {.bias = Tensor::full(client(), {}, 2)}).download<float>(),
            std::vector(9, 2.0F));
  EXPECT_TRUE(says(error_of([&] { max(none, 1); }), invalid, "no elements", "[3, 0]"));
  EXPECT_TRUE(says(error_of([&] { take(none, 1, counting({1}, client())); }), invalid, "empty"));
}

TEST_P(Tensors, RankZeroIsOneElement) {
  const Tensor x = Tensor::full(client(), {}, 3);
  EXPECT_EQ((1 - x * x).item<float>(), -8);
  EXPECT_EQ(sum(x).item<float>(), 3);
  EXPECT_EQ(argmax(x).item<int>(), 0);
  EXPECT_EQ(take(counting({4}, client()), 0, x.to(DType::i32)).shape(), Shape());
  EXPECT_TRUE(says(error_of([&] { softmax(x); }), invalid, "[] has no axis -1"));
}

}  // namespace
}  // namespace anydev::testing
