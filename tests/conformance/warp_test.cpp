// Warp operations in blocks whose last warp is short, and where some threads have exited.

#include <algorithm>

#include "conformance/each_thread.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

constexpr uint32_t block = 85;

auto exits(const auto& rank) { return (rank > 31) & (rank % 5 == 2); }

/// Negative and positive, and in no order.
template <class T>
T number_of(uint32_t rank) {
  return static_cast<T>(static_cast<int>(rank * 37 % 101) - 50);
}

/// One thread's view of its warp, on the host.
template <class T>
struct Warp {
  uint32_t first;
  uint32_t lane;

  bool has(uint32_t other) const { return first + other < block && !exits(first + other); }
  T at(uint32_t other) const { return has(other) ? number_of<T>(first + other) : T(); }
  /// Over the lanes present below `end`.
  T fold(uint32_t end, auto combine) const {
    std::optional<T> total;
    for (uint32_t other = 0; other < end; ++other) {
      if (has(other)) total = total ? combine(*total, at(other)) : at(other);
    }
    return *total;
  }
};

template <class T, class Traced>
void check(const Client& client, Traced, auto on_host, int line = __builtin_LINE()) {
  const auto results = in_each_thread(client, 2, block, [](k::U32) {
    k::exit_if(exits(k::thread_rank()));
    return Traced()(k::cast<T>(k::cast<int>(k::thread_rank() * 37 % 101) - 50));
  });
  const auto expected = tabulate(2 * block, [&](uint32_t i) {
    const Warp<T> warp{i % block / 32 * 32, i % block % 32};
    return warp.has(warp.lane) ? on_host(warp) : decltype(on_host(warp))();
  });
  EXPECT_EQ(results, expected) << "line " << line << ", " << ::testing::internal::GetTypeName<T>();
}

template <class T>
void check_shuffles(const Client& client) {
  check<T>(
      client,
      [](const k::Value<T>& x) {
        return k::Vec4<T>(k::shuffle(x, 37), k::shuffle(x, k::thread_rank() * 7), k::shuffle_xor(x, 9),
                          k::shuffle(x, k::warp_id() + 19));
      },
      [](Warp<T> w) { return Vec<T, 4>{w.at(5), w.at(w.lane * 7 % 32), w.at(w.lane ^ 9U), w.at(w.first / 32 + 19)}; });
  check<T>(
      client,
      [](const k::Value<T>& x) { return k::Vec3<T>(k::shuffle_down(x, 3), k::shuffle_up(x, 3), k::shuffle_up(x, 32)); },
      [](Warp<T> w) {
        return Vec<T, 3>{w.at(w.lane < 29 ? w.lane + 3 : w.lane), w.at(w.lane >= 3 ? w.lane - 3 : w.lane),
                         w.at(w.lane)};
      });
}

TEST_P(Conformance, AShuffleGivesZeroForAnAbsentLane) {
  check_shuffles<std::int8_t>(client());
  check_shuffles<float>(client());
  check_shuffles<std::int64_t>(client());
}

TEST_P(Conformance, VotesLeaveOutAbsentLanes) {
  check<int>(
      client(),
      [](const k::I32& x) {
        return k::Vec4<uint32_t>(k::ballot(x > 0), k::ballot(true), k::cast<uint32_t>(k::warp_any(x > 48)),
                                 k::cast<uint32_t>(k::warp_all(x > -48)));
      },
      [](Warp<int> w) {
        Vec<uint32_t, 4> votes{0, 0, 0, 1};
        for (uint32_t lane = 0; lane < 32; ++lane) {
          if (!w.has(lane)) continue;
          votes = {votes.x | uint32_t{w.at(lane) > 0} << lane, votes.y | 1U << lane,
                   votes.z | uint32_t{w.at(lane) > 48}, votes.w & uint32_t{w.at(lane) > -48}};
        }
        return votes;
      });
}

template <class T>
void check_reductions(const Client& client) {
  static constexpr auto folds = [](Warp<T> w, uint32_t end) {
    return Vec<T, 3>{w.fold(end, std::plus()), w.fold(end, std::ranges::min), w.fold(end, std::ranges::max)};
  };
  check<T>(
      client, [](const k::Value<T>& x) { return k::Vec3<T>(k::warp_sum(x), k::warp_min(x), k::warp_max(x)); },
      [](Warp<T> w) { return folds(w, 32); });
  check<T>(
      client,
      [](const k::Value<T>& x) {
        return k::Vec3<T>(k::warp_prefix_sum(x), k::warp_prefix_min(x), k::warp_prefix_max(x));
      },
      [](Warp<T> w) { return folds(w, w.lane + 1); });
}

TEST_P(Conformance, ReductionsAndScansLeaveOutAbsentLanes) {
  check_reductions<int>(client());
  check_reductions<uint32_t>(client());
  check_reductions<std::int64_t>(client());
  check_reductions<float>(client());
  where_offered([&] { check_reductions<double>(client()); });
}

TEST_P(Conformance, NarrowIntegersAreSummedAsInts) {
  check<std::uint8_t>(
      client(), [](const k::U8& x) { return k::warp_sum(x); },
      [](Warp<std::uint8_t> w) {
        int sum = 0;
        for (uint32_t lane = 0; lane < 32; ++lane) sum += w.at(lane);
        return sum;
      });
}

TEST_P(Conformance, FloatsAreSummedNeighboursFirst) {
  const auto results =
      in_each_thread(client(), 1, 32, [](k::U32 i) { return k::warp_sum(1 / k::cast<float>(i * i * i + 3)); });
  std::vector<float> sums = tabulate(32, [](uint32_t i) { return 1 / static_cast<float>(i * i * i + 3); });
  for (std::size_t count = 16; count > 0; count /= 2) {
    for (std::size_t i = 0; i < count; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
  }
  EXPECT_EQ(results, std::vector(32, sums[0]));
}

TEST_P(Conformance, WarpsMayDisagreeAboutAWarpOperation) {
  const auto results = in_each_thread(client(), 1, 96, [](k::U32 i) {
    k::Var<uint32_t> held = i;
    for ([[maybe_unused]] auto turn : k::range(k::warp_id())) held = k::shuffle(held, k::lane_id() + 1);
    return held;
  });
  EXPECT_EQ(results, tabulate(96, [](uint32_t i) { return i / 32 * 32 + (i + i / 32) % 32; }));
}

}  // namespace
}  // namespace anydev::testing
