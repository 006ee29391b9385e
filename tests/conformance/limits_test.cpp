// Work past the limits that graphics APIs and their drivers have.

#include <algorithm>

#include "conformance/each_thread.hpp"
#include "errors.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;

TEST_P(Conformance, AGridMayHaveMoreThan65535BlocksAlongAnAxis) {
  constexpr uint32_t length = 66'000;
  const Kernel number{"number", [](k::Out<uint32_t> numbers) {
                        auto at = k::block_id().x + k::block_id().y + k::block_id().z;
                        numbers[at] = at + k::grid_dim().x * k::grid_dim().y * k::grid_dim().z;
                      }};
  for (std::size_t axis = 0; axis < 3 && client().properties().max_blocks.at(axis) >= length; ++axis) {
    Extent blocks{1, 1, 1};
    blocks.size.at(axis) = length;
    const auto numbers = client().zeros<uint32_t>(length);
    client().launch(number, {.blocks = blocks, .block = 1}, numbers);
    EXPECT_TRUE(client().download(numbers) == tabulate(length, [](uint32_t i) { return i + length; })) << axis;
  }
}

TEST_P(Conformance, ALongLoopIsNeverCutShortInSilence) {
  const Kernel stir{"stir", [](k::U32 turns, k::Out<uint32_t> result) {
                      k::Var<uint32_t> state = 1;
                      for (auto turn : k::range(turns)) state = state * state + turn;
                      result[0] = state;
                    }};
  for (const uint32_t turns : {65'000, 65'534, 65'535, 65'536, 200'000}) {
    uint32_t expected = 1;
    for (uint32_t turn = 0; turn < turns; ++turn) expected = expected * expected + turn;
    const auto result = client().zeros<uint32_t>(1);
    client().launch(stir, {.blocks = 1, .block = 1}, turns, result);
    try {
      EXPECT_EQ(client().download(result)[0], expected) << turns;
    } catch (const Error& error) {
      EXPECT_TRUE(client().device().is_wgpu() && turns > 65'000) << error.what();
      EXPECT_TRUE(says(error, Reason::kernel_fault, "cut the loops of kernel \"stir\" short"));
    }
  }
}

TEST_P(Conformance, ALoopWithABarrierIsSkippedWhateverEarlierBlocksLeftBehind) {
  const Kernel count{"count", [](k::U32 end, k::Out<uint32_t> turns) {
                       k::Var<uint32_t> made;
                       // Odd blocks have a step of zero, and so would never end a first turn.
                       for ([[maybe_unused]] auto turn : k::range(0U, end, (k::block_id().x + 1) % 2)) {
                         k::barrier();
                         ++made;
                       }
                       turns[k::block_id().x] = made;
                     }};
  const auto turns = client().zeros<uint32_t>(64);
  client().launch(count, {.blocks = 64, .block = 1}, 3, turns);
  EXPECT_EQ(client().download(turns), tabulate(64, [](uint32_t i) { return i % 2 == 0 ? 3U : 0U; }));
}

TEST_P(Conformance, AKernelMayHaveHundredsOfWaysOut) {
  const Kernel leave{"leave", [](k::Out<uint32_t> last) {
                       auto i = k::thread_rank();
                       for (uint32_t step = 1; step <= 140; ++step) {
                         last[i] = step;
                         k::exit_if(i * 3 < step);
                       }
                     }};
  const auto last = client().zeros<uint32_t>(64);
  client().launch(leave, {.blocks = 1, .block = 64}, last);
  EXPECT_EQ(client().download(last), tabulate(64, [](uint32_t i) { return std::min(i * 3 + 1, 140U); }));
}

TEST_P(Conformance, ThousandsOfLaunchesAndUploadsKeepTheirOrder) {
  const Kernel mix{
      "mix", [](k::U32 salt, k::In<uint32_t> x, k::InOut<uint32_t> hash) { hash[0] = hash[0] * 31 + x[0] + salt; }};
  const auto x = client().zeros<uint32_t>(1);
  const auto hash = client().zeros<uint32_t>(1);
  uint32_t expected = 0;
  // A CPU queues nothing, and an emulated one is slow to launch.
  const uint32_t launches = client().device().is_cpu() ? 20 : 3000;
  for (uint32_t turn = 0; turn < launches; ++turn) {
    if (turn % 100 == 0) client().upload(std::array{turn}, x);
    client().launch(mix, {.blocks = 1, .block = 1}, turn, x, hash);
    expected = expected * 31 + turn / 100 * 100 + turn;
  }
  EXPECT_EQ(client().download(hash)[0], expected);
}

TEST_P(Conformance, BytesMoveAtEveryAlignment) {
  const auto counting = tabulate(40, [](uint32_t i) { return static_cast<std::uint8_t>(i + 1); });
  const auto other = client().upload(counting);
  for (std::size_t cases = 0; cases < 80; ++cases) {
    const std::size_t from = cases % 4;
    const std::size_t to = cases / 4 % 4;
    const std::size_t count = std::array{1, 2, 4, 7, 13}.at(cases / 16);
    const auto check = [&](const char* how, bool clears, auto move) {
      const auto bytes = client().upload(counting);
      move(bytes, bytes.slice(20 + to, count));
      std::vector<std::uint8_t> expected = counting;
      for (std::size_t i = 0; i < count; ++i) expected[20 + to + i] = clears ? 0 : counting[from + i];
      EXPECT_EQ(client().download(bytes), expected) << how << ": " << count << " from " << from << " to " << to;
    };
    check("within", false, [&](auto& bytes, const auto& part) { client().copy(bytes.slice(from, count), part); });
    check("between", false, [&](auto&, const auto& part) { client().copy(other.slice(from, count), part); });
    check("by the host", false,
          [&](auto&, const auto& part) { client().upload(client().download(other.slice(from, count)), part); });
    check("cleared", true, [&](auto&, const auto& part) { client().fill(part, 0); });
  }
}

TEST_P(Conformance, ViewsOfOneBufferMayShareAWord) {
  const Kernel spread{"spread", [](k::In<std::uint8_t> from, k::Out<std::uint8_t> up, k::Out<std::uint8_t> down) {
                        auto i = k::thread_rank();
                        up[i] = k::cast<std::uint8_t>(from[i] + 10);
                        down[i] = k::cast<std::uint8_t>(from[i] - 1);
                      }};
  const auto bytes = client().upload(std::vector<std::uint8_t>{9, 1, 2, 3, 9, 9, 9, 9, 9, 9, 9});
  client().launch(spread, {.blocks = 1, .block = 3}, bytes.slice(1, 3), bytes.slice(4, 3), bytes.slice(7, 3));
  EXPECT_EQ(client().download(bytes), (std::vector<std::uint8_t>{9, 1, 2, 3, 11, 12, 13, 0, 1, 2, 9}));
}

}  // namespace
}  // namespace anydev::testing
