#include <climits>
#include <numeric>

#include "conformance/each_thread.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

TEST_P(Conformance, BranchesNestAndChain) {
  const auto results = in_each_thread(client(), 2, 75, [](k::U32 i) {
    k::Var<int> kind = -1;
    for (auto _ : k::when(i % 2 == 0)) {
      for (auto _ : k::when(i > 40)) kind = 1;
    }
    for (auto _ : k::otherwise()) {
      for (auto _ : k::when(k::block_id().x == 1)) kind = 2;
      for (auto _ : k::otherwise()) kind += 10;
    }
    return kind;
  });
  EXPECT_EQ(results, tabulate(150, [](uint32_t i) { return i % 2 == 0 ? (i > 40 ? 1 : -1) : i >= 75 ? 2 : 9; }));
}

TEST_P(Conformance, APostfixStepGivesTheValueFromBefore) {
  const auto results = in_each_thread(client(), 1, 4, [](k::U32 i) {
    const k::Local<uint32_t> counts(4);
    k::Var<uint32_t> next = i;
    const auto first = next++;
    const auto second = counts[i]--;
    return k::Vec4<uint32_t>(first, next, second, counts[i]);
  });
  EXPECT_EQ(results, tabulate(4, [](uint32_t i) { return Vec<uint32_t, 4>{i, i + 1, 0, ~0U}; }));
}

TEST_P(Conformance, BreakContinueAndExitLeaveOnlyWhatTheyName) {
  const auto results = in_each_thread(client(), 2, 50, [](k::U32 i) {
    k::Var<uint32_t> trail = 1;
    for (auto outer : k::range(i % 7)) {
      k::continue_if(outer == i % 3);
      for (auto inner : k::range(5U)) {
        for (auto _ : k::when(inner > outer)) k::break_if(i % 2 == 0);
        k::exit_if(i * inner == 60);
        trail = trail * 3 + inner;
      }
      trail += 1000;
    }
    return trail;
  });
  EXPECT_EQ(results, tabulate(100, [](uint32_t i) {
              uint32_t trail = 1;
              for (uint32_t outer = 0; outer < i % 7; ++outer) {
                if (outer == i % 3) continue;
                for (uint32_t inner = 0; inner < 5 && (inner <= outer || i % 2 != 0); ++inner) {
                  if (i * inner == 60) return 0U;
                  trail = trail * 3 + inner;
                }
                trail += 1000;
              }
              return trail;
            }));
}

TEST_P(Conformance, ABranchWithABarrierThatNoThreadTakesChangesNothing) {
  const Kernel kernel{"untaken", [](k::U64 seed, k::Out<uint32_t> traces, k::Out<uint32_t> results) {
                        const k::U32 i = k::global_id().x;
                        k::Var<uint32_t> x = k::cast<uint32_t>(seed);
                        for ([[maybe_unused]] auto turn : k::range(k::cast<uint32_t>(seed) & 7U)) {
                          for (auto _ : k::when(seed == 255)) {
                            x = x / 80;
                            k::barrier();
                            for (auto _ : k::when(i < traces.size())) traces[i] = x;
                          }
                          k::barrier();
                        }
                        results[i] = x;
                      }};
  for (const auto [seed, expected] : {std::array{27U, 27U}, {24U, 24U}, {255U, 0U}}) {
    const auto results = client().zeros<uint32_t>(512);
    client().launch(kernel, {.blocks = 2, .block = 256}, seed, client().zeros<uint32_t>(500), results);
    EXPECT_EQ(client().download(results), std::vector(512, expected));
  }
}

TEST_P(Conformance, ARangeNeverWrapsAndAStepOfZeroMakesNoTurn) {
  using Bounds = Vec<int, 3>;
  using Walk = Vec<int, 2>;
  static constexpr std::array ranges{Bounds{0, 10, 3},
                                     Bounds{10, 0, -3},
                                     Bounds{5, 5, 1},
                                     Bounds{5, 0, 1},
                                     Bounds{0, 5, -1},
                                     Bounds{0, 5, 0},
                                     Bounds{INT_MAX - 5, INT_MAX, 4},
                                     Bounds{INT_MIN + 5, INT_MIN, -4},
                                     Bounds{INT_MIN, INT_MAX, INT_MAX},
                                     Bounds{INT_MAX, INT_MIN, INT_MIN},
                                     Bounds{-300, 300, 1}};
  const std::vector<Walk> expected = tabulate(ranges.size(), [](uint32_t i) {
    const auto [first, end, step] = ranges.at(i);
    Walk walk{};
    for (std::int64_t at = first; step > 0 ? at < end : step < 0 && at > end; at += step)
      walk = {walk.x + 1, static_cast<int>(at)};
    return walk;
  });
  const Kernel walk{"walk", [](k::Config<bool> constant, k::In<Bounds> bounds, k::Out<Walk> walks) {
                      const auto along = [](const k::Vec3<int>& range) {
                        k::Var<Walk> walk;
                        for (auto at : k::range(range.x, range.y, range.z)) walk = {walk.x + 1, at};
                        return walk;
                      };
                      if (!*constant) return walks[k::global_id().x] = along(bounds[k::global_id().x]);
                      for (uint32_t i = 0; i < ranges.size(); ++i) walks[i] = along(ranges.at(i));
                    }};
  for (const auto& [constant, block] : {std::pair{false, ranges.size()}, {false, 1}, {true, 1}}) {
    const auto walks = client().zeros<Walk>(ranges.size());
    client().launch(walk, {.threads = constant ? 1 : ranges.size(), .block = block}, constant, client().upload(ranges),
                    walks);
    EXPECT_EQ(client().download(walks), expected) << constant << " in blocks of " << block;
  }
}

TEST_P(Conformance, ARangeReadsItsBoundsOnce) {
  const auto results = in_each_thread(client(), 1, 40, [](k::U32 i) {
    k::Var<uint32_t> end = i;
    for ([[maybe_unused]] auto turn : k::range(end)) end += 2;
    return end;
  });
  EXPECT_EQ(results, tabulate(40, [](uint32_t i) { return 3 * i; }));
}

TEST_P(Conformance, ANamedElementAndACopiedVariableKeepTheirValues) {
  const Kernel rotate{"rotate", [](k::InOut<int> x) {
                        auto old = x[0];
                        x[0] = x[1];
                        x[1] = old;
                        k::Var<int> variable = x[2];
                        auto copy = variable;
                        const k::I32 value = variable;
                        ++variable;
                        copy *= 10;
                        x[2] = variable;
                        x[3] = copy;
                        x[4] = value;
                      }};
  const auto x = client().upload(std::vector{1, 2, 3, 0, 0});
  client().launch(rotate, {.blocks = 1, .block = 1}, x);
  EXPECT_EQ(client().download(x), (std::vector{2, 1, 4, 30, 3}));
}

/// The same text runs on the host and in a kernel.
template <int Power>
auto raised(const auto& x) {
  if constexpr (Power == 1) {
    return x;
  } else {
    return x * raised<Power - 1>(x);
  }
}

k::U32 greatest_common_divisor(k::Var<uint32_t> a, k::Var<uint32_t> b) {
  for (auto _ : k::loop()) {
    k::break_if(b == 0);
    a %= b;
    std::swap(a, b);
  }
  return a;
}

void add_to(k::Var<uint32_t>& total, const k::U32& amount) { total += amount; }

TEST_P(Conformance, FunctionsAndTemplatesAreHelpers) {
  const auto results = in_each_thread(client(), 1, 90, [](k::U32 i) {
    k::Var<uint32_t> total = i;
    add_to(total, greatest_common_divisor(total, 36));
    for (auto _ : k::when(i > 50)) add_to(total, raised<3>(i));
    return total;
  });
  EXPECT_EQ(results, tabulate(90, [](uint32_t i) { return i + std::gcd(i, 36U) + (i > 50 ? raised<3>(i) : 0); }));
}

}  // namespace
}  // namespace anydev::testing
