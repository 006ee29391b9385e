// Kernels at the limits of the language, and work past those that graphics APIs and their drivers have.

#include "ir/limits.hpp"

#include <algorithm>
#include <utility>

#include "conformance/each_thread.hpp"
#include "errors.hpp"
#include "on_a_small_stack.hpp"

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

void count_levels(uint32_t levels, k::Var<uint32_t>& count) {
  for (auto _ : k::when(k::thread_rank() * 3 != count)) {
    ++count;
    if (levels > 1) count_levels(levels - 1, count);
  }
}

TEST_P(Conformance, BranchesNestAsDeeplyAsTheLanguageAllows) {
  const Kernel nested{"nested", [](k::Config<uint32_t> levels, k::Out<uint32_t> counts) {
                        k::Var<uint32_t> count = counts.size() % 64;
                        count_levels(*levels, count);
                        counts[k::thread_rank()] = count;
                      }};
  const auto counts = client().zeros<uint32_t>(64);
  on_a_small_stack([&] { client().launch(nested, {.blocks = 1, .block = 64}, ir::deepest_nesting, counts); });
  EXPECT_EQ(client().download(counts), tabulate(64, [](uint32_t i) { return std::min(i * 3, ir::deepest_nesting); }));
}

void count_turns(uint32_t levels, k::Var<uint32_t>& count) {
  for (auto turn : k::range(k::grid_dim().x)) {
    count += turn + 1;
    if (levels > 1) count_turns(levels - 1, count);
  }
}

TEST_P(Conformance, DeepLoopsAreRightOrRefused) {
  const Kernel nested{"nested", [](k::Config<uint32_t> levels, k::Out<uint32_t> total) {
                        k::Var<uint32_t> count;
                        count_turns(*levels, count);
                        total[0] = count;
                      }};
  const auto total = client().zeros<uint32_t>(1);
  for (const uint32_t levels : {12U, ir::deepest_nesting}) {
    try {
      client().launch(nested, {.blocks = 1, .block = 1}, levels, total);
      EXPECT_EQ(client().download(total)[0], levels);
    } catch (const Error& error) {
      EXPECT_TRUE((!client().device().is_cpu() || GetParam() == "hiprtc") && levels > 12) << error.what();
      EXPECT_TRUE(says(error, Reason::missing_feature, "\"nested\" nests its loops more than"));
    }
  }
}

template <class T, std::size_t>
using Each = T;

TEST_P(Conformance, AKernelTakesTheMostParametersAndTheLongestName) {
  using Pack = Vec<std::uint64_t, 4>;
  using Table = std::array<uint32_t, ir::most_config_bytes / sizeof(uint32_t)>;
  static_assert(sizeof(Pack) * ir::most_buffers == ir::most_scalar_bytes);
  const auto words = client().zeros<uint32_t>(ir::most_buffers);
  Table table{};
  table.back() = 1000;
  on_a_small_stack([&] {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      const Kernel widest{
          std::string(ir::longest_name, '"'),
          [](k::Config<Table> given, const Each<k::Value<Pack>, I>&... packs, Each<k::Out<uint32_t>, I>... out) {
            ((out[0] = k::cast<uint32_t>(packs.w) + given->back()), ...);
          }};
      client().launch(widest, {.blocks = 1, .block = 1}, table, Pack{0, 0, 0, I}..., words.slice(I, 1)...);
    }(std::make_index_sequence<ir::most_buffers>());
  });
  EXPECT_EQ(client().download(words), tabulate(ir::most_buffers, [](uint32_t i) { return i + 1000; }));
}

TEST_P(Conformance, SelectionForeseesTheLimitsOfABlock) {
  const Properties& offered = client().properties();
  Request request(client().device().to_string());
  for (std::uint64_t* need : {&request.needs.block_size.emplace(offered.max_block_size),
                              &request.needs.shared_memory.emplace(offered.max_shared_bytes)}) {
    ++*need;
    EXPECT_TRUE(explain(request).error);
    --*need;
  }
  EXPECT_FALSE(explain(request).error);
}

TEST_P(Conformance, TheLargestBlockUsesAllOfTheSharedMemoryAndNoMore) {
  const Kernel mirror{"mirror", [](k::Config<uint32_t> words, k::Out<uint32_t> seen) {
                        const k::Shared<uint32_t> shared(*words);
                        shared[*words - 1 - k::thread_rank()] = k::thread_rank();
                        k::barrier();
                        seen[k::thread_rank()] = shared[*words - k::block_size() + k::thread_rank()];
                      }};
  const uint32_t block = client().properties().max_block_size;
  const uint32_t words = client().properties().max_shared_bytes / 4;
  const auto seen = client().zeros<uint32_t>(block);
  const auto launch = [&](uint32_t threads, uint32_t count) {
    client().launch(mirror, {.blocks = 1, .block = threads}, count, seen);
  };
  on_a_small_stack([&] { launch(block, words); });
  EXPECT_EQ(client().download(seen), tabulate(block, [&](uint32_t i) { return block - 1 - i; }));
  EXPECT_TRUE(says(error_of([&] { launch(block + 1, words); }), Reason::invalid_argument, std::to_string(block)));
  EXPECT_TRUE(says(error_of([&] { launch(block, words + 1); }), Reason::missing_feature, "shared memory"));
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
