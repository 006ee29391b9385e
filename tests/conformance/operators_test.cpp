#include <algorithm>
#include <set>

#include "conformance/edge_values.hpp"

namespace anydev::testing {
namespace {

// NOLINTBEGIN(bugprone-signed-char-misuse): promotion is what is tested.

template <class T>
void add_comparisons(std::vector<Operation<T>>& operations) {
  operations.insert(operations.end(),
                    {ANYDEV_OPERATION(a == b, a == b), ANYDEV_OPERATION(a != b, a != b), ANYDEV_OPERATION(a < b, a < b),
                     ANYDEV_OPERATION(a <= b, a <= b), ANYDEV_OPERATION(a > b, a > b), ANYDEV_OPERATION(a >= b, a >= b),
                     ANYDEV_OPERATION(!a, a == 0), ANYDEV_OPERATION(k::select(a < b, a, b), a < b ? a : b)});
}

template <class T>
std::vector<Operation<T>> integer_operations() {
  using Result = decltype(+T());
  // Unsigned arithmetic wraps where signed would overflow.
  using Bits = std::make_unsigned_t<Result>;
  constexpr Bits width = 8 * sizeof(Bits);
  std::vector operations{
      ANYDEV_OPERATION(a + b, Result(Bits(a) + Bits(b))),
      ANYDEV_OPERATION(a - b, Result(Bits(a) - Bits(b))),
      ANYDEV_OPERATION(a * b, Result(Bits(a) * Bits(b))),
      ANYDEV_OPERATION(a / b, Result(b == 0                   ? a
                                     : std::cmp_equal(+b, -1) ? 0 - Bits(a)
                                                              : a / b)),
      ANYDEV_OPERATION(a % b, Result(b == 0 || std::cmp_equal(+b, -1) ? 0 : a % b)),
      ANYDEV_OPERATION(a & b, T(a & b)),
      ANYDEV_OPERATION(a | b, T(a | b)),
      ANYDEV_OPERATION(a ^ b, T(a ^ b)),
      ANYDEV_OPERATION(a << b, a << (Bits(b) % width)),
      ANYDEV_OPERATION(a >> b, a >> (Bits(b) % width)),
      ANYDEV_OPERATION(k::min(a, b), std::min(a, b)),
      ANYDEV_OPERATION(k::max(a, b), std::max(a, b)),
      ANYDEV_OPERATION(k::clamp(a, 2, 31), std::clamp<T>(a, 2, 31)),
      ANYDEV_OPERATION(-a, Result(0 - Bits(a))),
      ANYDEV_OPERATION(~a, ~a),
      ANYDEV_OPERATION(k::abs(a), Result(a > 0 ? a : 0 - Bits(a))),
  };
  if constexpr (sizeof(T) >= 4) {
    operations.insert(operations.end(), {ANYDEV_OPERATION(k::popcount(a), T(std::popcount(Bits(a)))),
                                         ANYDEV_OPERATION(k::leading_zeros(a), T(std::countl_zero(Bits(a)))),
                                         ANYDEV_OPERATION(k::trailing_zeros(a), T(std::countr_zero(Bits(a))))});
  }
  add_comparisons(operations);
  return operations;
}

// NOLINTEND(bugprone-signed-char-misuse)

template <class T>
std::vector<Operation<T>> float_operations() {
  std::vector operations{
      ANYDEV_OPERATION(a + b, T(a + b)),
      ANYDEV_OPERATION(a - b, T(a - b)),
      ANYDEV_OPERATION(a * b, T(a * b)),
      ANYDEV_OPERATION(a / b, T(a / b)),
      // Adding zero hides which of two zeros was given.
      ANYDEV_OPERATION(k::min(a, b) + 0, T(std::fmin(+a, +b) + 0)),
      ANYDEV_OPERATION(k::max(a, b) + 0, T(std::fmax(+a, +b) + 0)),
      ANYDEV_OPERATION(-a, T(-a)),
      ANYDEV_OPERATION(k::abs(a), T(std::abs(+a))),
      ANYDEV_OPERATION(k::sqrt(a), T(std::sqrt(+a))),
      ANYDEV_OPERATION(k::floor(a), T(std::floor(+a))),
      ANYDEV_OPERATION(k::ceil(a), T(std::ceil(+a))),
      ANYDEV_OPERATION(k::trunc(a), T(std::trunc(+a))),
      ANYDEV_OPERATION(k::rint(a), T(std::rint(+a))),
  };
  add_comparisons(operations);
  return operations;
}

std::vector<Operation<bool>> bool_operations() {
  using T = bool;
  return {ANYDEV_OPERATION(a & b, a && b),
          ANYDEV_OPERATION(a | b, a || b),
          ANYDEV_OPERATION(a ^ b, a != b),
          ANYDEV_OPERATION(a == b, a == b),
          ANYDEV_OPERATION(a != b, a != b),
          ANYDEV_OPERATION(!a, !a),
          ANYDEV_OPERATION(k::select(a, b, !b), a == b)};
}

constexpr std::array all_operands{Operands::varying, Operands::uniform, Operands::second_constant, Operands::constant};

template <class... T>
void check_integers(const Client& client) {
  for (const Operands operands : all_operands) (EdgeCheck<T, integer_operations<T>>::run(client, operands), ...);
}

template <class... T>
void check_floats(const Client& client) {
  for (const Operands operands : all_operands) (EdgeCheck<T, float_operations<T>>::run(client, operands), ...);
}

TEST_P(Conformance, OperatorsOnBool) {
  for (const Operands operands : all_operands) EdgeCheck<bool, bool_operations>::run(client(), operands);
}

TEST_P(Conformance, OperatorsOnNarrowIntegers) {
  check_integers<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>(client());
}

TEST_P(Conformance, OperatorsOn32BitIntegers) { check_integers<std::int32_t, std::uint32_t>(client()); }
TEST_P(Conformance, OperatorsOn64BitIntegers) { check_integers<std::int64_t, std::uint64_t>(client()); }
TEST_P(Conformance, OperatorsOnHalves) {
  where_offered([&] { check_floats<Half, BFloat16>(client()); });
}
TEST_P(Conformance, OperatorsOnFloats) {
  where_offered([&] { check_floats<float>(client()); });
}
TEST_P(Conformance, OperatorsOnDoubles) {
  where_offered([&] { check_floats<double>(client()); });
}

TEST_P(Conformance, ADivisorOfZeroInOneThreadLeavesTheOthersAlone) {
  const Kernel divide{"divide", [](k::I64 dividend, k::Out<std::int64_t> quotients) {
                        quotients[k::thread_id().x] = dividend / (k::cast<std::int64_t>(k::thread_id().x) - 4);
                      }};
  const auto quotients = client().zeros<std::int64_t>(8);
  client().launch(divide, {.blocks = 1, .block = 8}, 120, quotients);
  EXPECT_EQ(client().download(quotients), (std::vector<std::int64_t>{-30, -40, -60, -120, 120, 120, 60, 40}));
}

/// Each division is used once, so that a compiler may narrow it to the bits that are kept.
template <class T>
void check_low_bits_of_divisions(const Client& client) {
  constexpr auto low_bits = [](auto a, auto b) {
    return std::array{(a / b) & T{1},     (a / T{56}) & T{1},      (T{1000} / b) & T{1}, (a % (b + T{1})) & T{1},
                      (a % T{57}) & T{1}, (a / (b + T{2})) & T{3}, (a / T{10}) & T{255}, (a % (b + T{3})) & T{65535}};
  };
  const Kernel kernel{"low_bits", [](k::Value<T> a, k::Value<T> b, k::Out<T> results) {
                        const k::U32 thread = k::thread_rank();
                        const k::U32 first = thread * 16;
                        // What is the same in all threads may go through other units.
                        const std::array both{decltype(low_bits)()(a, b),
                                              decltype(low_bits)()(a + k::cast<T>(thread), b + k::cast<T>(thread))};
                        for (std::uint32_t i = 0; i < 16; ++i) results[first + i] = both.at(i / 8).at(i % 8);
                      }};
  const Buffer<T> results = client.zeros<T>(32 * 16);
  for (const T a : {T{255}, T{1234567}, static_cast<T>(0x89ABCDEF'9E3779B9)}) {
    for (const T b : {T{2}, T{77}, static_cast<T>(0x3'00010004)}) {
      std::vector<T> due;
      for (T thread = 0; thread < 32; ++thread) {
        due.append_range(low_bits(a, b));
        due.append_range(low_bits(T(a + thread), T(b + thread)));
      }
      client.launch(kernel, {.blocks = 1, .block = 32}, a, b, results);
      const std::vector<T> got = client.download(results);
      std::set<std::size_t> wrong;
      for (std::size_t i = 0; i < due.size(); ++i) {
        if (got[i] != due[i]) wrong.insert(i % 16);
      }
      EXPECT_EQ(wrong, std::set<std::size_t>()) << sizeof(T) << " bytes: " << a << " and " << b;
    }
  }
}

TEST_P(Conformance, TheLowBitsOfAQuotientOrARemainderAreRight) {
  check_low_bits_of_divisions<std::uint32_t>(client());
  check_low_bits_of_divisions<std::int32_t>(client());
  check_low_bits_of_divisions<std::uint64_t>(client());
  check_low_bits_of_divisions<std::int64_t>(client());
}

}  // namespace
}  // namespace anydev::testing
