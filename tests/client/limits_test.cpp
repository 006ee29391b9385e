// Sizes past what a client takes, and names that are not plain text.

#include <gmock/gmock.h>

#include <anydev/anydev.hpp>

#include "errors.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

namespace k = lang;
using testing::HasSubstr;

constexpr std::size_t two_to_63 = std::size_t{1} << 63U;
const Kernel count{"count", [](k::InOut<int> x) { k::atomic_add(x[0], 1); }};

TEST(Limits, BufferSizesDoNotWrapAround) {
  under_caps([] {
    for (const Client& client : {open("cpu"), interpreter()}) {
      const auto x = client.zeros<int>(4);
      for (const std::size_t size : {two_to_63 / 4 - 1, two_to_63 / 4, two_to_63 / 2, two_to_63 / 2 + 1, two_to_63 - 1,
                                     two_to_63, two_to_63 + 1, SIZE_MAX - 255, SIZE_MAX}) {
        SCOPED_TRACE(size);
        EXPECT_TRUE(says(error_of([&] { client.zeros<int>(size); }), Reason::out_of_memory));
        EXPECT_TRUE(says(error_of([&] { client.uninitialized<char>(size); }), Reason::out_of_memory));
        EXPECT_TRUE(says(error_of([&] { x.slice(size, 0 - size); }), Reason::invalid_argument, "slice"));
      }
      EXPECT_TRUE(says(error_of([&] { client.adopt<int>(x.native(), two_to_63 / 2 + 1); }), Reason::out_of_memory));
      for (const std::uint64_t offset : {UINT64_MAX - 3, UINT64_MAX - 255}) {
        EXPECT_TRUE(says(error_of([&] { client.adopt<int>({x.native().handle, offset}, 4); }), Reason::invalid_argument,
                         "beyond all addresses"));
      }
      EXPECT_EQ(client.download(x), std::vector(4, 0));
    }
  });
}

TEST(Limits, GridsAndBlocksDoNotWrapAround) {
  under_caps([] {
    const Client cpu = open("cpu");
    const auto x = cpu.zeros<int>(1);
    for (const Extent size : {Extent(INT64_MAX), Extent(two_to_63), Extent(SIZE_MAX), Extent(1LL << 40),
                              Extent(1LL << 32, 1LL << 32, 1LL << 32), Extent(INT32_MAX, INT32_MAX, INT32_MAX)}) {
      for (const Launch& launch : {Launch{.threads = size}, Launch{.blocks = size}, Launch{.blocks = 1, .block = size}})
        EXPECT_TRUE(
            says(error_of([&] { cpu.launch(count, launch, x); }), Reason::invalid_argument, "cannot be launched"));
    }
    EXPECT_TRUE(says(error_of([&] { cpu.launch(count, {.blocks = 1, .block = 1025}, x); }), Reason::invalid_argument));
    cpu.launch(count, {.blocks = 1, .block = 1024}, x);
    EXPECT_EQ(cpu.download(x), std::vector{1024});
  });
}

TEST(Limits, AGraphThatIsRecordedWithoutEndIsRefusedAndKeepsWhatItHad) {
  under_caps([] {
    const Client cpu = open("cpu");
    const auto x = cpu.zeros<int>(1);
    const Launch one{.blocks = 1, .block = 1};
    Graph graph(cpu);
    graph.add(count, one, x);
    int launches = 1;
    const auto without_end = [&] {
      for (;; ++launches) cpu.launch(count, one, x);
    };
    EXPECT_TRUE(says(error_of([&] { graph.record(without_end); }), Reason::invalid_argument, "at most 1048576"));
    EXPECT_EQ(launches, 1 << 20);
    graph.replay();
    EXPECT_EQ(cpu.download(x), std::vector{1});
  });
}

TEST(Names, AKernelsNameStaysText) {
  using namespace std::string_literals;
  const std::string name = "../\x1b[2J\n\0{}%n\"\xff\xc2\x9b\xe2\x80\xae\xe2\x80\xac*/"s;
  const Kernel overrun{name, [](k::Out<int> x) { x[x.size()] = 1; }};
  const Kernel race{name, [](k::Out<int> x) { x[0] = k::cast<int>(k::thread_rank()); }};
  const Kernel split{name, [](k::Out<int>) {
                       for (auto _ : k::when(k::thread_rank() == 0)) k::barrier();
                       k::barrier();
                     }};
  const Kernel greedy{name, [](k::Out<int>) { k::Shared<int>{100'000}[0] = 1; }};

  std::vector<std::string> texts;
  set_log_callback([&](std::string_view line) {
    if (line.find("kernel \"") != std::string_view::npos) texts.emplace_back(line);
  });
  const auto note_error = [&](const Client& client, const auto& kernel) {
    const auto x = client.zeros<int>(1);
    const auto run = [&] { client.launch(kernel, {.blocks = 1, .block = 2}, x); };
    texts.emplace_back(error_of([&] { client.profile(run); }).what());
  };
  const Client cpu = open("cpu");
  note_error(cpu, overrun);
  note_error(cpu, greedy);
  for (const auto& kernel : {overrun, race, split}) note_error(checker(), kernel);
  set_log_callback({});

  EXPECT_GT(texts.size(), 5) << "the log is among them";
  for (const std::string& text : texts) {
    EXPECT_THAT(text, HasSubstr(R"("../\x1b[2J\n\x00{}%n\"\xff)"));
    EXPECT_TRUE(std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) << text;
  }
  EXPECT_THAT(cpu.inspect(race, {.threads = 1}, Buffer<int>()).code, testing::Not(HasSubstr("[2J")));
  EXPECT_EQ(cpu.profile([&] { cpu.launch(race, {.blocks = 1, .block = 1}, cpu.zeros<int>(1)); }).at(0).name, name);
}

}  // namespace
}  // namespace anydev
