// The order of the PTX instructions that overlap work, which no result shows.

#include <gtest/gtest.h>

#include <string>

#include "codegen/compiler.hpp"
#include "traced.hpp"

namespace anydev::codegen {
namespace {

template <bool StoresFirst>
void multiply_and_copy(k::In<Vec<std::uint32_t, 4>> next, k::Out<float> result) {
  const k::Tile<Half> a(64, 64);
  const k::Tile<Half> b(64, 64);
  const k::Tile<Half> spare(64, 64);
  k::WarpMatrix sums(16, 64);
  const auto store = [&] {
    sums.for_each([&](k::U32 row, k::U32 column, k::F32 sum) { result[row * 64 + column] = sum; });
  };
  sums.add_block_product(a, b, 0, 0);
  if (StoresFirst) store();
  spare.start_copy(k::thread_rank() / 8, k::thread_rank() % 8 * 8, next, k::thread_rank());
  k::end_batch();
  k::await_copies();
  if (!StoresFirst) store();
}

std::string ptx_of(auto body) {
  const lang::TraceOptions hopper{
      .block = {128, 1, 1}, .matrix_f16 = true, .matrix_groups = true, .background_copies = true};
  const ir::Kernel kernel = lang::trace(Kernel("product", body, {.checked = false}).definition(), nullptr, hopper);
  return compile(kernel, {Machine::ptx, 90}, Output::assembly).bytes;
}

bool comes_before(const std::string& ptx, const char* first, const char* second) {
  return ptx.contains(second) && ptx.find(first) < ptx.find(second);
}

TEST(GroupProduct, RunsWhileTheCopiesAfterItAreStarted) {
  const std::string ptx = ptx_of(multiply_and_copy<false>);
  EXPECT_TRUE(comes_before(ptx, "wgmma.commit_group", "cp.async.cg"));
  EXPECT_TRUE(comes_before(ptx, "cp.async.commit_group", "wgmma.wait_group"));
  EXPECT_TRUE(comes_before(ptx, "wgmma.wait_group", "st.global"));
}

TEST(GroupProduct, IsAwaitedBeforeItsSumsAreUsed) {
  const std::string ptx = ptx_of(multiply_and_copy<true>);
  EXPECT_TRUE(comes_before(ptx, "wgmma.wait_group", "st.global"));
  EXPECT_TRUE(comes_before(ptx, "wgmma.wait_group", "cp.async.cg"));
}

}  // namespace
}  // namespace anydev::codegen
