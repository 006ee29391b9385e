#include "conformance/each_thread.hpp"
#include "errors.hpp"

namespace anydev::testing {
namespace {

using std::uint32_t;
using std::uint64_t;
using Point = Vec<uint32_t, 3>;

TEST_P(Conformance, EachThreadOfAThreeDimensionalGridKnowsItsPlace) {
  const Kernel locate{"locate", [](k::Out<Point> places) {
                        auto at = k::global_id();
                        auto size = k::global_size();
                        auto first = ((at.z * size.y + at.y) * size.x + at.x) * 6;
                        places[first] = k::thread_id();
                        places[first + 1] = k::block_id();
                        places[first + 2] = k::grid_dim();
                        places[first + 3] = k::cast<uint32_t>(k::global_id64());
                        places[first + 4] = k::cast<uint32_t>(k::global_size64());
                        places[first + 5] = {k::thread_rank(), k::lane_id(), k::warp_id()};
                      }};
  const Point grid{3, 2, 4};
  for (const Point block : {Point{1, 1, 1}, {5, 3, 2}, {8, 4, 2}, {16, 3, 1}, {1, 7, 5}}) {
    const Point size{grid.x * block.x, grid.y * block.y, grid.z * block.z};
    std::vector<Point> expected;
    for (uint32_t i = 0; i < size.x * size.y * size.z; ++i) {
      const Point at{i % size.x, i / size.x % size.y, i / size.x / size.y};
      const Point within{at.x % block.x, at.y % block.y, at.z % block.z};
      const uint32_t rank = (within.z * block.y + within.y) * block.x + within.x;
      expected.insert(
          expected.end(),
          {within, {at.x / block.x, at.y / block.y, at.z / block.z}, grid, at, size, {rank, rank % 32, rank / 32}});
    }
    const auto places = client().zeros<Point>(expected.size());
    // The least count of threads that rounds up to the grid.
    client().launch(locate,
                    {.threads = {size.x - block.x + 1, size.y - block.y + 1, size.z - block.z + 1},
                     .block = {block.x, block.y, block.z}},
                    places);
    EXPECT_EQ(client().download(places), expected) << block.x << " x " << block.y << " x " << block.z;
  }
}

TEST_P(Conformance, TheDefaultBlockFollowsTheGridsDimensions) {
  const Kernel report{"report", [](k::Out<Point> block) { block[0] = k::block_dim(); }};
  const auto block = client().zeros<Point>(1);
  client().launch(report, {.threads = 1}, block);
  EXPECT_EQ(client().download(block)[0], (Point{256, 1, 1}));
  client().launch(report, {.threads = {1, 1}}, block);
  EXPECT_EQ(client().download(block)[0], (Point{16, 16, 1}));
  client().launch(report, {.threads = {5, 0}, .block = 7}, block);
  EXPECT_EQ(client().download(block)[0], (Point{16, 16, 1})) << "an empty grid runs nothing";
}

TEST_P(Conformance, IndicesReachPastFourGibibytes) {
  constexpr uint64_t line = uint64_t{1} << 32U;
  if (client().properties().max_buffer_bytes < 2 * line) GTEST_SKIP() << "its buffers are too small for 64-bit indices";
  const auto bytes = client().zeros<std::uint8_t>(line + 1000);
  const Kernel number{"number", [](k::U64 first, k::InOut<std::uint8_t> bytes) {
                        auto i = first + k::global_id64().x;
                        k::exit_if(i >= bytes.size64());
                        bytes[i] += k::cast<std::uint8_t>(i % 251);
                      }};
  client().launch(number, {.threads = 2000}, line - 500, bytes);
  EXPECT_EQ(client().download(bytes.slice(line - 500, 1500)),
            tabulate(1500, [](uint32_t i) { return static_cast<std::uint8_t>((line - 500 + i) % 251); }));
  EXPECT_EQ(client().download(bytes.slice(0, 1000)), std::vector<std::uint8_t>(1000));

  // A 32-bit index wraps to the start, and a negative one is out of range, however long the buffer is.
  const Kernel wrap{"wrap", [](k::U32 first, k::Out<std::uint8_t> bytes) { bytes[first + k::thread_rank()] = 255; }};
  client().launch(wrap, {.blocks = 1, .block = 64}, line - 7, bytes);
  EXPECT_EQ(client().download(bytes.slice(56, 2)), (std::vector<std::uint8_t>{255, 0}));
  EXPECT_EQ(client().download(bytes.slice(line - 1, 2)), (std::vector<std::uint8_t>{255, line % 251}));
  const Kernel before{"before", [](k::Out<std::uint8_t> bytes) { bytes[k::cast<int>(k::thread_rank()) - 64] = 1; }};
  client().launch(before, {.blocks = 1, .block = 64}, bytes);
  EXPECT_TRUE(says(error_of([&] { client().wait(); }), Reason::kernel_fault, "before"));

  const Kernel measure{"measure", [](k::Out<std::uint8_t> bytes) { bytes[bytes.size() - 1] = 1; }};
  EXPECT_TRUE(says(error_of([&] { client().launch(measure, {.threads = 1}, bytes); }), Reason::invalid_argument,
                   "argument 1", "size64()"));
}

}  // namespace
}  // namespace anydev::testing
