// The interpreter as a checker.

#include <cmath>

#include <anydev/anydev.hpp>

#include "errors.hpp"
#include "marked_line.hpp"

namespace anydev {
namespace {

namespace k = lang;

Error report_on(auto body) {
  const Client checker = interpreter();
  checker.launch(Kernel("sample", body), {.blocks = 2, .block = 64}, checker.zeros<std::uint32_t>(64));
  return error_of([&] { checker.wait(); });
}

TEST(Interpreter, ReportsThreadsAtDifferentBarriers) {
  const Error error = report_on([](k::Out<std::uint32_t>) {
    for (auto _ : k::when((k::thread_rank() < 32) & (k::block_id().x == 1))) marked(0), k::barrier();
    k::barrier();
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "\"sample\"", "block (1, 0, 0)",
                   "thread 0 waits at the barrier at " + marked_line, "thread 32"));
}

TEST(Interpreter, ReportsThreadsAtOneBarrierInDifferentTurns) {
  const Error error = report_on([](k::Out<std::uint32_t>) {
    for (auto turn : k::range(2U)) {
      k::continue_if(turn == k::thread_rank() % 2);
      k::barrier();
    }
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "another turn of a loop"));
}

TEST(Interpreter, ReportsAWarpOperationThatPartOfAWarpSkips) {
  const Error error = report_on([](k::Out<std::uint32_t> x) {
    for (auto _ : k::when(marked(k::thread_rank() < 40))) x[k::thread_rank()] = k::warp_sum(k::lane_id());
    k::barrier();
  });
  EXPECT_TRUE(says(error, Reason::kernel_fault, "thread 32 waits at a warp operation near " + marked_line,
                   "thread 40 waits at the barrier"));
}

TEST(Interpreter, SharedMemoryThatWasNeverWrittenIsNotZero) {
  const Client checker = interpreter();
  const auto seen = checker.zeros<float>(1);
  checker.launch(Kernel("unset", [](k::Out<float> x) { x[0] = k::Shared<float>(1)[0]; }), {.threads = 1}, seen);
  EXPECT_TRUE(std::isnan(checker.download(seen)[0]));
}

}  // namespace
}  // namespace anydev
