// Mistakes that show only when a kernel is traced. Each error names the place, and the form to use.

#include <algorithm>
#include <optional>

#include "errors.hpp"
#include "marked_line.hpp"
#include "traced.hpp"

namespace anydev {
namespace {

template <class... Words>
testing::AssertionResult refused(auto body, const Words&... words) {
  const Error error = error_of([&] { traced(body); });
  return says(error, Reason::invalid_kernel, "\"sample\"", marked_line, words...);
}

TEST(Traps, ANativeBreakOutOfALoopOrABranch) {
  const auto from_loop = [](k::InOut<int> x) {
    for (auto i : k::range(marked(x.size()))) {
      x[i] = 1;
      break;
    }
  };
  EXPECT_TRUE(refused(from_loop, "native break", "k::break_if"));
  const auto from_branch = [](k::InOut<int> x) {
    for (auto i : k::range(x.size())) {
      for (auto _ : k::when(marked(x[i] < 0))) break;
    }
  };
  EXPECT_TRUE(refused(from_branch, "native break", "k::break_if"));
}

k::I32 sign_of(const k::I32& x) {
  for (auto _ : k::when(marked(x < 0))) return -1;
  return 1;
}

TEST(Traps, ANativeReturnOutOfABranch) {
  const auto from_kernel = [](k::InOut<int> x) {
    for (auto _ : k::when(marked(x[0] < 0))) return;
    x[0] = 1;
  };
  EXPECT_TRUE(refused(from_kernel, "native break or return", "k::exit_if"));
  EXPECT_TRUE(refused([](k::InOut<int> x) { x[0] = sign_of(x[0]); }, "native break or return", "k::Var"));
}

TEST(Traps, ANativeContinueThatLeavesOnlyItsBranch) {
  const auto body = [](k::InOut<int> x) {
    for (auto i : k::range(x.size())) {
      for (auto _ : k::when(marked(x[i] < 0))) continue;
      x[i] = 1;
    }
  };
  EXPECT_TRUE(refused(body, "does nothing", "k::continue_if"));
}

TEST(Traps, AValueOutsideTheBranchOrLoopThatMadeIt) {
  const auto after_loop = [](k::InOut<int> x) {
    std::optional<k::U32> last;
    for (auto i : k::range(marked(x.size()))) last.emplace(i);
    x[*last] = 1;
  };
  EXPECT_TRUE(refused(after_loop, "outside the branch or loop", "k::Var"));
  const auto on_other_side = [](k::InOut<int> x) {
    std::optional<k::I32> twice;
    for (auto _ : k::when(marked(x[0] < 0))) twice.emplace(x[0] * 2);
    for (auto _ : k::otherwise()) x[0] = *twice;
  };
  EXPECT_TRUE(refused(on_other_side, "outside the branch or loop"));
  const auto array = [](k::InOut<int> x) {
    std::optional<k::Local<int>> inner;
    for (auto _ : k::when(marked(x[0] < 0))) inner.emplace(4);
    x[0] = (*inner)[0];
  };
  EXPECT_TRUE(refused(array, "outside the branch or loop"));
}

TEST(Traps, AValueOutsideItsKernel) {
  static std::optional<k::I32> kept;
  traced([](k::InOut<int> x) { kept.emplace(x[marked(0)]); });
  EXPECT_TRUE(refused([](k::Out<int> x) { x[0] = *kept; }, "another kernel", "static or global"));
  EXPECT_TRUE(says(error_of([] { *kept + *kept; }), Reason::invalid_kernel, "outside any kernel", marked_line));
}

TEST(Traps, TheLanguageOutsideAnyKernel) {
  const Error error = error_of([] { [[maybe_unused]] const k::F32 one = marked(1.F); });
  EXPECT_TRUE(says(error, Reason::invalid_kernel, "outside any kernel", marked_line));
  EXPECT_TRUE(says(error_of([] { k::global_id(); }), Reason::invalid_kernel, "outside any kernel"));
}

TEST(Traps, AnOtherwiseWithoutItsWhen) {
  const auto late = [](k::InOut<int> x) {
    for (auto _ : k::when(x[0] < 0)) x[0] = 1;
    x[1] = 2;
    for (auto _ : (marked(0), k::otherwise())) x[0] = 3;
  };
  EXPECT_TRUE(refused(late, "does not follow a k::when"));
  const auto twice = [](k::InOut<int> x) {
    for (auto _ : k::when(x[0] < 0)) x[0] = 1;
    for (auto _ : k::otherwise()) x[0] = 2;
    for (auto _ : (marked(0), k::otherwise())) x[0] = 3;
  };
  EXPECT_TRUE(refused(twice, "does not follow a k::when"));
}

TEST(Traps, ABreakIfInANativeLoop) {
  const auto body = [](k::InOut<int> x) {
    for (int i = 0; i < 4; ++i) k::break_if(marked(x[i] < 0));
  };
  EXPECT_TRUE(refused(body, "outside any traced loop", "k::range"));
}

TEST(Traps, AConstantThatDoesNotFit) {
  EXPECT_TRUE(refused([](k::Out<std::uint8_t> x) { x[marked(0)] = 256; }, "256 does not fit in u8"));
  EXPECT_TRUE(refused([](k::InOut<unsigned> x) { k::exit_if(x[marked(0)] > -1); }, "-1 does not fit in u32"));
  EXPECT_TRUE(refused([](k::InOut<Half> x) { x[marked(0)] *= 1e5; }, "does not fit in f16", "k::cast"));
}

TEST(Traps, ArraysOfNoSizeOrTooLargeAndAtomicsOnLocalOnes) {
  EXPECT_TRUE(refused([] { const k::Shared<int> none(marked(0)); }, "0 elements"));
  EXPECT_TRUE(refused([] { const k::Local<double> large(marked(10'000)); }, "80000 bytes", "buffers"));
  EXPECT_TRUE(refused([] { k::atomic_add(k::Local<int>(2)[marked(1)], 1); }, "local array"));
}

k::I32 factorial(const k::I32& n) {
  k::Var<int> result = 1;
  for (auto _ : k::when(marked(n > 1))) result = n * factorial(n - 1);
  return result;
}

TEST(Traps, TracingThatWouldNeverEnd) {
  EXPECT_TRUE(refused([](k::InOut<int> x) { x[0] = factorial(x[0]); }, "cannot recurse"));
  const auto unrolled = [](k::InOut<int> x) {
    for (int i = 0; i < 1'000'000; ++i) x[marked(0)] += i;
  };
  EXPECT_TRUE(refused(unrolled, "native loop is unrolled", "k::range"));
}

TEST(Traps, AHostConstantTakesTheTracedOperandsType) {
  const ir::Kernel kernel = traced([](k::InOut<float> x) {
    static_assert(std::is_same_v<decltype(x[0] * 0.5), k::F32>);
    x[0] = x[0] * 0.5 + 1;
  });
  EXPECT_EQ(std::ranges::count(kernel.code, ir::Type::f64, &ir::Instruction::type), 0);
}

TEST(Traps, AnExceptionFromTheBodyPassesThroughAndEndsTheTrace) {
  const auto body = [] {
    for (auto _ : k::loop()) throw std::domain_error("the user's own");
  };
  EXPECT_THROW(traced(body), std::domain_error);
  EXPECT_EQ(lang::Tracer::active(), nullptr);
}

}  // namespace
}  // namespace anydev
