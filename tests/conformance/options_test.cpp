// Float modes, configurations and listings.

#include <cmath>

#include "conformance/each_thread.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

/// Its square needs more bits than a float has, so rounding the product shows.
constexpr float near_one = 1 + 0x1p-12F;

/// a * a - 1, the same by `fma`, and (a + big) - big.
Vec<float, 3> roundings(const Client& client, FloatMode mode) {
  const Kernel kernel{"roundings",
                      [](k::In<float> x, k::Out<Vec<float, 3>> results) {
                        auto a = x[k::thread_rank()];
                        results[k::thread_rank()] = {a * a - 1, k::fma(a, a, -1), (a + 0x1p24F) - 0x1p24F};
                      },
                      {.floats = mode}};
  const auto results = client.zeros<Vec<float, 3>>(32);
  client.launch(kernel, {.blocks = 1, .block = 32}, client.upload(std::vector(32, near_one)), results);
  return client.download(results).back();
}

TEST_P(Conformance, NoFloatModeDoesMoreThanFuse) {
  constexpr float rounded = 0x1p-11F;
  constexpr float fused = 0x1p-11F + 0x1p-24F;
  for (const FloatMode mode : {FloatMode::strict, FloatMode::standard, FloatMode::fast}) {
    where_offered([&] {
      const auto [written, by_fma, reassociable] = roundings(client(), mode);
      EXPECT_TRUE(written == rounded || (written == fused && mode != FloatMode::strict)) << written;
      EXPECT_EQ(by_fma, client().properties().fused_multiply_add ? fused : rounded);
      EXPECT_EQ(reassociable, 2);
    });
  }
}

TEST_P(Conformance, OnlyFastModeMayApproximateDivisionAndSquareRoot) {
  const auto body = [](k::U32 i) {
    auto x = k::cast<float>(i);
    return k::Vec3<float>(x / 7, 3 / (x + 1), k::sqrt(x));
  };
  const auto exact = tabulate(512, [](uint32_t i) {
    const auto x = static_cast<float>(i);
    return Vec<float, 3>{x / 7, 3 / (x + 1), std::sqrt(x)};
  });
  where_floats_are_ieee([&] { EXPECT_EQ(in_each_thread(client(), 2, 256, body), exact); });
  const auto fast = in_each_thread(client(), 2, 256, body, {.floats = FloatMode::fast});
  for (std::size_t i = 0; i < exact.size(); ++i) {
    for (const auto part : {&Vec<float, 3>::x, &Vec<float, 3>::y, &Vec<float, 3>::z})
      ASSERT_NEAR(fast[i].*part, exact[i].*part, exact[i].*part * 1e-6) << i;
  }
}

TEST_P(Conformance, FastModeKeepsInfinitiesAndZeros) {
  const Kernel kernel{"extremes",
                      [](k::InOut<Vec<float, 2>> x) {
                        auto a = x[k::thread_rank()].x;
                        x[k::thread_rank()] = {1 / a, k::sqrt(a)};
                      },
                      {.floats = FloatMode::fast}};
  const auto x = client().upload(tabulate(32, [](uint32_t i) { return Vec<float, 2>{i % 2 == 0 ? 0 : INFINITY, 0}; }));
  client().launch(kernel, {.blocks = 1, .block = 32}, x);
  for (const auto& [reciprocal, root] : client().download(x)) {
    ASSERT_TRUE((std::isinf(reciprocal) && root == 0) || (reciprocal == 0 && std::isinf(root)))
        << reciprocal << ", " << root;
  }
}

enum class Direction : std::int32_t { up, down };
struct Stairs {
  Direction direction;
  std::int32_t steps;
};

int traces = 0;

TEST_P(Conformance, EachConfigurationAndBlockIsTracedOnce) {
  const Kernel climb{"climb", [](k::Config<Stairs> stairs, k::I32 height, k::Config<float> scale, k::InOut<int> at) {
                       ++traces;
                       k::exit_if(k::global_id().x != 0);
                       for (int step = 0; step < stairs->steps * static_cast<int>(*scale); ++step)
                         at[0] += stairs->direction == Direction::up ? height : -height;
                     }};
  const auto at = client().zeros<int>(1);
  traces = 0;
  for (const int height : {1, 100}) {
    client().launch(climb, {.threads = 1}, Stairs{Direction::up, 5}, height, 1, at);
    client().launch(climb, {.threads = 1}, Stairs{Direction::up, 5}, height, 2, at);
    client().launch(climb, {.threads = 1}, Stairs{Direction::down, 2}, height, 1, at);
    client().launch(climb, {.threads = 9, .block = 4}, Stairs{Direction::down, 2}, height, 1, at);
  }
  EXPECT_EQ(client().download(at)[0], 11 * 101);
  EXPECT_EQ(traces, 4);
}

TEST_P(Conformance, InspectListsEachStageAndRunsNothing) {
  const Kernel answer{"answer", [](k::Out<int> x) { x[0] = k::I32(6) * 7; }};
  const auto x = client().zeros<int>(1);
  const Listing listing = client().inspect(answer, {.threads = 1, .block = {4, 2}}, x);
  EXPECT_EQ(client().download(x)[0], 0);
  EXPECT_NE(listing.traced_ir.find("\"answer\", block 4 x 2 x 1"), std::string::npos) << listing.traced_ir;
  EXPECT_NE(listing.traced_ir.find("mul 6, 7"), std::string::npos) << listing.traced_ir;
  EXPECT_EQ(listing.optimized_ir.find(", 42") == std::string::npos, is_interpreter()) << listing.optimized_ir;
  EXPECT_EQ(listing.code.empty(), is_interpreter());
}

}  // namespace
}  // namespace anydev::testing
