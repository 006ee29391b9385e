// Ordinary kernels get vector instructions on each x86-64 level, whichever this machine has.

#include <gmock/gmock.h>

#include "codegen/compiler.hpp"
#include "traced.hpp"

namespace anydev::codegen {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

struct Level {
  Machine machine;
  const char* vector_register;
};

class Vectors : public testing::TestWithParam<Level> {
 protected:
  void SetUp() override {
#if !defined(__x86_64__)
    GTEST_SKIP() << "this build has no x86-64 code generator";
#endif
  }

  static std::string assembly(auto body) {
    return compile(traced(body, 256), {GetParam().machine}, Output::assembly).bytes;
  }
  /// An instruction on the level's widest registers.
  static auto has_wide(const std::string& instruction) {
    return ContainsRegex(instruction + "[^\n]*" + GetParam().vector_register);
  }
};

TEST_P(Vectors, SaxpyIsWideAndContiguous) {
  const std::string code = assembly([](k::F32 a, k::In<float> x, k::InOut<float> y) {
    auto i = k::global_id().x;
    k::exit_if(i >= y.size());
    y[i] = a * x[i] + y[i];
  });
  EXPECT_THAT(code, has_wide(GetParam().machine == Machine::x86_64 ? "mulps" : "fmadd[0-9]+ps"));
  EXPECT_THAT(code, Not(ContainsRegex("gather|(mul|add|fmadd[0-9]+)ss")));
}

TEST_P(Vectors, ADivergentLoopIsWide) {
  const std::string code = assembly([](k::InOut<float> x) {
    k::Var<float> value = x[k::global_id().x];
    for (auto _ : k::loop()) {
      k::break_if(value < 2);
      value = k::sqrt(value);
    }
    x[k::global_id().x] = value;
  });
  EXPECT_THAT(code, has_wide("sqrtps"));
  EXPECT_THAT(code, Not(HasSubstr("sqrtss")));
}

TEST_P(Vectors, AnInnerLoopDoesNotWorkOutItsRowsAgain) {
  const std::string code = assembly([](k::U64 parts, k::U64 rows, k::U64 pitch, k::In<float> a, k::InOut<float> y) {
    const k::U64 top = k::cast<std::uint64_t>(k::block_id().x) / parts;
    for (auto row : k::range(k::U64(0), rows, 6)) {
      std::vector<k::Var<float>> sums(6);
      std::vector<k::U64> starts;
      starts.reserve(sums.size());
      for (std::uint64_t r = 0; r < sums.size(); ++r) starts.push_back((top + k::min(row + r, rows - 1)) * pitch);
      const k::F32 own = y[k::thread_rank()];
      for (auto i : k::range(pitch)) {
        for (std::size_t r = 0; r < sums.size(); ++r) sums[r] += k::sqrt(a[starts[r] + i] * own);
      }
      for (const auto& sum : sums) y[k::thread_rank()] += sum;
    }
  });
  const std::size_t first = code.find("sqrtps");
  ASSERT_NE(first, std::string::npos);
  EXPECT_THAT(code.substr(first, code.rfind("sqrtps") - first), Not(HasSubstr("imul")));
}

TEST_P(Vectors, AThreadsOwnRowIsTakenInWholeVectors) {
  const std::string code = assembly([](k::U32 length, k::In<float> x, k::Out<float> y) {
    const k::U32 first = k::global_id().x * length;
    for (auto j : k::range(length)) y[first + j] = k::sqrt(x[first + j]);
  });
  // With no shuffle before the store, and no test of range in the loop.
  EXPECT_THAT(code, has_wide("sqrtps"));
  EXPECT_THAT(code, ContainsRegex("sqrtps[^\n]*\n\tv?movups[^\n]*\n(\t[^j\n]*\n){1,3}\tjne"));
}

TEST(Ptx, AStridedLoopHasFourLoadsUnderWayAtOnce) {
  const auto body = [](k::U32 row, k::U32 count, k::In<float> x, k::Out<float> sums) {
    k::Var<float> sum;
    for (auto i : k::range(k::thread_rank(), count, 256)) sum += x[row + i];
    sums[k::thread_rank()] = sum;
  };
  EXPECT_THAT(compile(traced(body, 256), {Machine::ptx, 80}, Output::assembly).bytes,
              ContainsRegex("(ld.global[^@$]*){4}"));
}

TEST_P(Vectors, BothSidesOfABarrierAreWide) {
  const std::string code = assembly([](k::InOut<float> x) {
    const k::Shared<float> shared(k::block_size());
    shared[k::thread_rank()] = k::sqrt(x[k::global_id().x]);
    k::barrier();
    x[k::global_id().x] = 1 / shared[k::block_size() - 1 - k::thread_rank()];
  });
  EXPECT_THAT(code, has_wide("sqrtps"));
  EXPECT_THAT(code, has_wide("divps"));
  EXPECT_THAT(code, Not(ContainsRegex("gather|(sqrt|div)ss")));
}

TEST_P(Vectors, WhatTheBlockSharesStaysScalar) {
  const std::string code =
      assembly([](k::In<float> x, k::Out<float> y) { y[k::global_id().x] = k::sqrt(x[k::block_id().x]); });
  EXPECT_THAT(code, HasSubstr("sqrtss"));
  EXPECT_THAT(code, Not(HasSubstr("sqrtps")));
}

INSTANTIATE_TEST_SUITE_P(, Vectors,
                         testing::Values(Level{Machine::x86_64, "xmm"}, Level{Machine::x86_64_v3, "ymm"},
                                         Level{Machine::x86_64_v4, "zmm"}),
                         [](const auto& level) { return level.param.vector_register; });

}  // namespace
}  // namespace anydev::codegen
