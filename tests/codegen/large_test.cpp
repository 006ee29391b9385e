// Kernels of the shapes that cost LLVM most compile under caps and on a small stack, and give the interpreter's
// results.

#include <vector>

#include <anydev/anydev.hpp>

#include "codegen/compiler.hpp"
#include "errors.hpp"
#include "on_a_small_stack.hpp"
#include "runtime/cpu/backend.hpp"
#include "traced.hpp"
#include "under_caps.hpp"

namespace anydev::codegen {
namespace {

using std::uint32_t;
using Words = k::InOut<uint32_t>;

constexpr uint32_t threads = 64;

std::vector<uint32_t> results(const Client& client, const auto& kernel) {
  const auto words = client.zeros<uint32_t>(threads);
  client.launch(kernel, {.blocks = 1, .block = threads}, words);
  return client.download(words);
}

void expect_to_compile(void (*body)(Words)) {
  under_caps([&] {
    on_a_small_stack([&] {
      const Kernel kernel{"large", body};
      EXPECT_EQ(results(open("cpu"), kernel), results(interpreter(), kernel));
      EXPECT_TRUE(compile(traced(body), {Machine::ptx, 90}, Output::assembly).bytes.find(".entry") !=
                  std::string::npos);
    });
  });
}

/// All are in use when the last is made.
template <class T>
k::Value<T> there_and_back(uint32_t count, const k::Value<T>& start) {
  std::vector<k::Value<T>> chain{start};
  while (chain.size() < count) chain.push_back(chain.back() * chain.back() + start);
  k::Var<T> sum;
  for (; !chain.empty(); chain.pop_back()) sum = (sum ^ chain.back()) + 1;
  return sum;
}

void nest_loops(uint32_t depth, k::Var<uint32_t>& state) {
  for (auto turn : k::range(k::grid_dim().x)) {
    if (depth > 1) nest_loops(depth - 1, state);
    state += turn + 1;
  }
}

TEST(LargeKernels, ALongChain) {
  expect_to_compile([](Words x) {
    const k::U32 t = k::thread_rank();
    k::Var<uint32_t> state = t;
    for (int i = 0; i < 7000; ++i) state = state * state + t;
    x[t] = state;
  });
}

TEST(LargeKernels, ManyValuesAtOnce) {
  expect_to_compile([](Words x) {
    const k::U32 t = k::thread_rank();
    std::vector<k::U32> chain{t};
    while (chain.size() < 1100) chain.push_back(chain.back() * chain.back() + t);
    k::Var<uint32_t> product = 1;
    for (; !chain.empty(); chain.pop_back()) product = product * chain.back() + 1;
    x[t] = product;
  });
}

TEST(LargeKernels, ManyLoopsAndBarriers) {
  expect_to_compile([](Words x) {
    const k::U32 t = k::thread_rank();
    const k::Shared<uint32_t> shared(threads);
    k::Var<uint32_t> state = t;
    for (int i = 0; i < 300; ++i) {
      for (auto turn : k::range(state % 3U)) state = state * state + turn;
      shared[t] = state;
      k::barrier();
      state += shared[threads - 1 - t] + t;
      k::barrier();
    }
    x[t] = state;
  });
}

TEST(LargeKernels, TheDeepestLoops) {
  expect_to_compile([](Words x) {
    k::Var<uint32_t> state = k::thread_rank();
    nest_loops(128, state);
    x[k::thread_rank()] = state;
  });
}

TEST(LargeKernels, OneWhoseValuesWouldOverflowASmallStackIsRefused) {
  // A warp of 64-bit values takes 256 bytes.
  const auto body = [](k::Out<std::uint64_t> x) {
    x[0] = k::warp_sum(there_and_back(1500, k::cast<std::uint64_t>(k::thread_rank()) + x.size64()));
  };
  under_caps([&] {
    const Error error = error_of([&] { compile(traced(body), runtime::cpu::default_target(), Output::image); });
    EXPECT_TRUE(says(error, Reason::missing_feature, "bytes of stack", "k::Local"));
  });
}

}  // namespace
}  // namespace anydev::codegen
