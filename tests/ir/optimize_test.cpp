// That each optimisation happens. The conformance suite checks that it is right.

#include <gtest/gtest.h>

#include <algorithm>

#include "ir/passes.hpp"
#include "traced.hpp"

namespace anydev::ir {
namespace {

using Words = k::InOut<std::uint32_t>;

Kernel optimized(auto body) { return optimize(traced(body)); }

auto count(const Kernel& kernel, Op op) { return std::ranges::count(kernel.code, op, &Instruction::op); }

/// Whether the load from a shared array of 64, in a block of 64, needs no check.
template <class Index>
bool is_proved(Index) {
  const Kernel kernel = optimized([](k::I32 any, Words x) {
    const k::Shared<std::uint32_t> shared(64);
    for (auto turn : k::range(k::cast<std::uint32_t>(any) & 63)) x[0] = shared[Index()(k::thread_rank(), turn, any)];
  });
  return std::ranges::find(kernel.code, Op::load, &Instruction::op)->in_range;
}

TEST(Optimize, FoldsConstantsThroughVariablesAndBranches) {
  const Kernel kernel = optimized([](Words x) {
    k::Var<std::uint32_t> answer = 6;
    for (auto _ : k::when(answer > 5)) answer *= 7;
    for (auto _ : k::otherwise()) x[1] = 0;
    x[0] = answer;
  });
  ASSERT_EQ(count(kernel, Op::store), 1);
  const Instruction& stored = kernel[std::ranges::find(kernel.code, Op::store, &Instruction::op)->operands[1]];
  EXPECT_EQ(stored.op, Op::constant);
  EXPECT_EQ(stored.immediate, 42);
}

TEST(Optimize, MergesRepeatedArithmeticButNotLoadsAcrossAStore) {
  const Kernel kernel = optimized([](k::U32 n, Words x, Words y) {
    y[n * n] = x[n * n];
    y[0] = x[n * n];
  });
  EXPECT_EQ(count(kernel, Op::mul), 1);
  EXPECT_EQ(count(kernel, Op::load), 2);
}

TEST(Optimize, DividesByAPowerOfTwoWithAShiftUnlessTheSignMatters) {
  EXPECT_EQ(count(optimized([](k::U32 n, Words x) { x[n % 8] = n / 8; }), Op::div), 0);
  EXPECT_EQ(count(optimized([](k::I32 n, Words x) { x[n / 8] = 1; }), Op::div), 1);
}

TEST(Optimize, UnrollsShortLoopsAndKeepsTheirArraysOutOfMemory) {
  const Kernel kernel = optimized([](Words x) {
    const k::Local<std::uint32_t> held(4);
    for (auto i : k::range(4)) held[i] = x[i];
    for (auto i : k::range(4)) x[i] = held[3 - i];
  });
  EXPECT_EQ(count(kernel, Op::repeat), 0);
  EXPECT_EQ(count(kernel, Op::load), 4);
  EXPECT_EQ(count(kernel, Op::store), 4);
  const Kernel long_loop = optimized([](Words x) {
    for (auto i : k::range(100'000)) x[i] = 1;
  });
  EXPECT_EQ(count(long_loop, Op::repeat), 1);
}

TEST(Optimize, ProvesIndicesInRange) {
  EXPECT_TRUE(is_proved([](k::U32 rank, k::U32, k::I32) { return 63 - rank; }));
  EXPECT_TRUE(is_proved([](k::U32 rank, k::U32, k::I32) { return rank / 8 + rank % 8 * 8; }));
  EXPECT_TRUE(is_proved([](k::U32 rank, k::U32, k::I32) { return rank ^ 21; }));
  EXPECT_TRUE(is_proved([](k::U32, k::U32 turn, k::I32) { return turn + 1; }));
  EXPECT_TRUE(is_proved([](k::U32, k::U32, k::I32 any) { return k::clamp(any, 0, 63); }));
}

TEST(Optimize, KeepsTheCheckOfAnIndexThatMayBeOneOut) {
  EXPECT_FALSE(is_proved([](k::U32 rank, k::U32, k::I32) { return rank + 1; }));
  EXPECT_FALSE(is_proved([](k::U32 rank, k::U32, k::I32) { return rank - 1; }));
  EXPECT_FALSE(is_proved([](k::U32, k::U32 turn, k::I32) { return turn + 2; }));
  EXPECT_FALSE(is_proved([](k::U32, k::U32, k::I32 any) { return any % 64; }));
  EXPECT_FALSE(is_proved([](k::U32, k::U32, k::I32 any) { return k::min(any, 63); }));
}

}  // namespace
}  // namespace anydev::ir
