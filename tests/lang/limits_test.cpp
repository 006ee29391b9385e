// Each limit on a kernel's size: one at the limit is taken, and one past it is refused soon.

#include "ir/limits.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "errors.hpp"
#include "ir/passes.hpp"
#include "on_a_small_stack.hpp"
#include "traced.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

using std::uint32_t;
using Words = k::InOut<uint32_t>;
using Count = k::Config<uint32_t>;

constexpr uint32_t billion = 1'000'000'000;

ir::Kernel optimized(void (*body)(Count, Words), uint32_t count) {
  return ir::optimize(lang::trace(Kernel("sample", body).definition(), reinterpret_cast<const std::byte*>(&count),
                                  {.block = {64, 1, 1}}));
}

void expect_limit(void (*body)(Count, Words), uint32_t within, std::initializer_list<uint32_t> past,
                  const std::string& words) {
  under_caps([&] {
    on_a_small_stack([&] {
      EXPECT_NO_THROW(optimized(body, within));
      for (const uint32_t count : past)
        EXPECT_TRUE(says(error_of([&] { optimized(body, count); }), Reason::invalid_kernel, "\"sample\"", words));
    });
  });
}

auto count_of(const ir::Kernel& kernel, ir::Op op) { return std::ranges::count(kernel.code, op, &ir::Instruction::op); }

TEST(Limits, Instructions) {
  const auto squares = [](Count count, Words x) {
    std::vector<k::U32> chain{x[0]};
    for (uint32_t i = 0; i < *count; ++i) chain.push_back(chain.back() * chain.back());
    x[0] = chain.back();
  };
  expect_limit(squares, ir::most_instructions - 5, {ir::most_instructions - 4, billion}, "200000 instructions");
}

TEST(Limits, AMathsFunctionCountsAsItsCode) {
  const auto sines = [](Count count, Words x) {
    k::Var<float> angle = k::cast<float>(x[0]);
    for (uint32_t i = 0; i < *count; ++i) angle = k::sin(angle);
    x[0] = k::bit_cast<uint32_t>(angle);
  };
  expect_limit(sines, 500, {2000}, "200000 instructions");
}

void nest(uint32_t depth, const Words& x) {
  for (auto _ : k::when(x[depth] > 0U)) depth > 1 ? nest(depth - 1, x) : x[0] = 1;
}

TEST(Limits, Nesting) {
  expect_limit([](Count depth, Words x) { nest(*depth, x); }, ir::deepest_nesting, {ir::deepest_nesting + 1, billion},
               "128 deep");
}

k::U32 power(const k::U32& x, uint32_t exponent) { return exponent == 0 ? x : power(k::U32(x), exponent - 1) * x; }

TEST(Limits, RecursionEndsBeforeTheStackDoes) {
  if (is_sanitized) GTEST_SKIP() << "a sanitizer changes the size of a thread's stack and of each frame";
  expect_limit([](Count depth, Words x) { x[0] = power(x[0], *depth); }, 1000, {billion}, "stack");
  under_caps([] {
    const Error error = error_of([] { traced([](Words x) { x[0] = power(x[0], billion); }); });
    EXPECT_TRUE(says(error, Reason::invalid_kernel, "stack"));
  });
}

TEST(Limits, Arrays) {
  const auto many = [](Count count, Words) {
    for (uint32_t i = 0; i < *count; ++i) const k::Shared<int> array(1);
  };
  expect_limit(many, ir::most_arrays, {ir::most_arrays + 1, billion}, "4096 arrays");
  expect_limit([](Count count, Words) { const k::Local<std::uint8_t> array(*count); }, ir::most_local_bytes,
               {ir::most_local_bytes + 1}, "the limit is 65536");
  expect_limit([](Count count, Words) { const k::Shared<int> array(*count); }, ir::most_array_elements,
               {ir::most_array_elements + 1}, "elements");
  expect_limit([](Count columns, Words) { const k::Tile<float> tile(2, *columns); }, 64, {billion, UINT32_MAX},
               "elements");
}

TEST(Limits, Steps) {
  const auto stores = [](Count count, Words x) {
    for (uint32_t i = 0; i < *count; ++i) x[i] = 1;
  };
  expect_limit(stores, ir::most_steps, {ir::most_steps + 1, 40'000}, "5000 accesses");
  const auto barriers = [](Count count, Words) {
    for (uint32_t i = 0; i < *count; ++i) k::barrier();
  };
  expect_limit(barriers, ir::most_steps, {ir::most_steps + 1}, "5000 accesses");
}

TEST(Limits, ValuesInUseAtOnce) {
  const auto all_at_once = [](Count count, Words x) {
    std::vector<k::U32> loaded;
    loaded.reserve(*count);
    for (uint32_t i = 0; i < *count; ++i) loaded.push_back(x[i]);
    k::Var<uint32_t> sum = loaded[0];
    for (uint32_t i = 1; i < *count; ++i) sum += loaded[i];
    x[0] = sum;
  };
  expect_limit(all_at_once, ir::most_live_values, {ir::most_live_values + 1}, "4096 values in use");
}

TEST(Limits, CarriedValues) {
  const auto many_ways_out = [](Count count, Words x) {
    const k::U32 limit = x[0];
    std::vector<k::Var<uint32_t>> sums(*count);
    for (auto turn : k::range(limit)) {
      for (auto& sum : sums) {
        sum += turn;
        k::break_if(sum > limit);
      }
    }
    for (const auto& sum : sums) x[0] += sum;
  };
  expect_limit(many_ways_out, 220, {225, 12'000}, "50000 values that are carried");
}

TEST(Limits, VariablesCostNothingInBranchesThatLeaveThemAlone) {
  const auto idle = [](Count count, Words x) {
    // Each element becomes a variable.
    for (uint32_t i = 0; i < *count; ++i) const k::Local<std::uint8_t> unused(128);
    const k::U32 key = x[0];
    k::Var<uint32_t> found;
    for (auto _ : k::loop()) {
      for (uint32_t i = 0; i < 4900; ++i) k::break_if(key == i);
      found += 1;
    }
    x[0] = found;
  };
  under_caps([&] { optimized(idle, 512); });
}

TEST(Limits, WhatWouldGrowPastALimitIsLeftRolledAndInMemory) {
  const auto short_loops = [](Count count, Words x) {
    for (uint32_t i = 0; i < *count; ++i) {
      for (auto j : k::range(100U)) x[j] = j;
    }
  };
  const auto small_arrays = [](Count count, Words x) {
    std::vector<std::unique_ptr<k::Local<uint32_t>>> arrays(*count);
    for (auto& array : arrays) {
      array = std::make_unique<k::Local<uint32_t>>(64);
      for (auto j : k::range(64U)) (*array)[j] = x[j];
    }
    for (const auto& array : arrays) {
      for (auto j : k::range(64U)) x[j] = (*array)[j];
    }
  };
  under_caps([&] {
    EXPECT_EQ(count_of(optimized(short_loops, 40), ir::Op::repeat), 0);
    EXPECT_EQ(count_of(optimized(short_loops, 1500), ir::Op::repeat), 1500);
    EXPECT_EQ(count_of(optimized(small_arrays, 2), ir::Op::load), 128);
    EXPECT_EQ(count_of(optimized(small_arrays, 70), ir::Op::load), 140);
  });
}

TEST(Limits, AConditionMayBeLongAndShareItsParts) {
  const auto tangled = [](Count count, Words x) {
    const k::U32 key = x[0];
    k::Var<bool> any = key == 0U;
    for (uint32_t i = 1; i < *count; ++i) any = (any | (key == i)) | (any | (key == ~i));
    k::exit_if(any);
    x[0] = 1;
  };
  under_caps([&] { on_a_small_stack([&] { optimized(tangled, 15'000); }); });
}

TEST(Limits, Prints) {
  const auto lines = [](Count count, Words) {
    for (uint32_t i = 0; i < *count; ++i) k::print("here");
  };
  expect_limit(lines, ir::most_steps, {ir::most_steps + 1, billion}, "5000 prints");
  expect_limit([](Count bytes, Words) { k::print(std::string(*bytes, 'a').c_str()); }, ir::longest_format,
               {ir::longest_format + 1}, "4096 bytes");
  const auto wide = [](Count width, Words x) {
    k::print(("{{1234}} {:" + std::to_string(*width) + "}").c_str(), x[0]);
  };
  expect_limit(wide, 999, {1000, 2 * billion}, "3 digits");
  const auto precise = [](Count digits, Words) { k::print(("{:." + std::to_string(*digits) + "f}").c_str(), 0.1); };
  expect_limit(precise, 999, {2 * billion}, "3 digits");
  const auto by_value = [](Count nested, Words x) { k::print(*nested != 0 ? "{:{}}" : "{}{}", x[0], x[1]); };
  expect_limit(by_value, 0, {1}, "write out each width");
}

TEST(Limits, TheName) {
  const auto named = [](std::size_t bytes) {
    lang::trace(Kernel(std::string(bytes, 'a'), [] {}).definition(), nullptr, {});
  };
  under_caps([&] {
    named(ir::longest_name);
    for (const std::size_t bytes : {ir::longest_name + 1, 50U << 20U}) {
      const Error error = error_of([&] { named(bytes); });
      EXPECT_TRUE(says(error, Reason::invalid_kernel, "4096 bytes", "limits_test.cpp"));
      EXPECT_LT(error.detail().size(), 1000);
    }
  });
}

}  // namespace
}  // namespace anydev
