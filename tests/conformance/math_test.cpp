// The maths functions against the C library's long double ones.

#include <fmt/format.h>

#include <bit>
#include <map>
#include <numbers>
#include <random>

#include "conformance/math_functions.hpp"
#include "conformance/subjects.hpp"

namespace anydev::testing {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

/// Where C has a rule, a result overflows or underflows, or a method changes; with neighbours, and in both signs.
template <class T>
std::vector<T> landmarks() {
  const T largest = Limits<T>::max();
  const T least = Limits<T>::denorm_min();
  std::vector<T> values;
  for (const T value : std::initializer_list<T>{0,
                                                least,
                                                Limits<T>::min(),
                                                Limits<T>::epsilon() / 4,
                                                0.5,
                                                1,
                                                2,
                                                3,
                                                6400,
                                                0x1p16,
                                                0x1p21,
                                                1 / Limits<T>::epsilon(),
                                                largest,
                                                Limits<T>::infinity(),
                                                Limits<T>::quiet_NaN(),
                                                std::log(largest),
                                                std::log2(largest),
                                                std::acosh(largest),
                                                std::log(least),
                                                std::log2(least),
                                                std::numbers::pi_v<T> / 4,
                                                std::numbers::sqrt2_v<T>}) {
    for (const T near : {value, std::nextafter(value, T{0}), std::nextafter(value, largest)})
      values.insert(values.end(), {near, -near});
  }
  return values;
}

template <class T>
struct Samples {
  std::vector<T> x;
  std::vector<T> y;
  std::vector<long double> expected;
};

template <class T>
Samples<T> make_samples(const MathFunction<T>& function) {
  Samples<T> samples;
  const auto add = [&](long double x, long double y) {
    samples.x.push_back(static_cast<T>(x));
    samples.y.push_back(static_cast<T>(y));
    samples.expected.push_back(function.reference(samples.x.back(), samples.y.back()));
  };
  const bool binary = function.name == "pow" || function.name == "atan2";
  for (const T x : landmarks<T>()) {
    for (const T y : binary ? landmarks<T>() : std::vector<T>{0}) add(x, y);
  }

  std::mt19937_64 random(7);
  const auto within = [&](long double reach) { return (random() * 0x1p-63L - 1) * reach; };
  const auto any_bits = [&] {
    return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(random()));
  };
  for (int turn = 0; turn < 1000; ++turn) {
    const T near_one = 1 + std::ldexp(within(1), -turn % Limits<T>::digits);
    // sin and cos lose the most near multiples of pi / 2.
    const T quarter_turns = std::rint(std::ldexp(within(1), turn % 30)) * std::numbers::pi_v<long double> / 2;
    for (const T x : std::initializer_list<T>{any_bits(), near_one, quarter_turns, T(within(function.reach)),
                                              T(within(function.reach / 1000)), T(within(2))}) {
      // The first y spreads x^y over the whole range of floats.
      const long double spread = within(exp_reach<T>) / std::log(std::abs(x));
      add(x, std::array<long double, 4>{spread, within(4), std::rint(within(9)), any_bits()}[turn % 4]);
    }
  }
  // The f32 and the f64 that lie nearest to a multiple of pi / 2.
  add(sizeof(T) == 4 ? 0x1.f37c8ap95 : 0x1.6ac5b262ca1ffp849, 0);
  return samples;
}

/// Infinite for a wrong NaN, infinity or sign.
template <class T>
double ulps(T got, long double expected) {
  const auto rounded = static_cast<T>(expected);
  if (std::isnan(got) || std::isnan(rounded)) return std::isnan(got) == std::isnan(rounded) ? 0 : HUGE_VAL;
  if (std::signbit(got) != std::signbit(rounded)) return HUGE_VAL;
  if (std::isinf(got) || std::isinf(rounded) || expected == 0) return got == rounded ? 0 : HUGE_VAL;
  const int exponent = std::max(std::ilogb(expected) + 1, Limits<T>::min_exponent);
  return static_cast<double>(std::ldexp(std::abs(got - expected), Limits<T>::digits - exponent));
}

template <class T>
std::vector<T> evaluate(const Client& client, std::string_view name, const std::vector<T>& xs,
                        const std::vector<T>& ys) {
  static const Kernel kernel{"evaluate", [](k::Config<int> row, k::In<T> x, k::In<T> y, k::Out<T> results) {
                               auto i = k::global_id().x;
                               k::exit_if(i >= x.size());
                               results[i] = math_functions<T>.at(*row).traced(x[i], y[i]);
                             }};
  const auto row = std::ranges::find(math_functions<T>, name, &MathFunction<T>::name) - math_functions<T>.begin();
  auto results = client.zeros<T>(xs.size());
  client.launch(kernel, {.threads = xs.size()}, static_cast<int>(row), client.upload(xs), client.upload(ys), results);
  return client.download(results);
}

template <class T>
void expect_bounds(const Client& client, bool fused) {
  static std::map<std::string_view, Samples<T>> made;
  for (const MathFunction<T>& function : math_functions<T>) {
    if (!made.contains(function.name)) made[function.name] = make_samples(function);
    const auto& [x, y, expected] = made[function.name];
    const std::vector<T> got = evaluate(client, function.name, x, y);
    std::vector<double> errors(got.size());
    std::ranges::transform(got, expected, errors.begin(), ulps<T>);
    const auto worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], fused ? function.bound : function.unfused_bound) << fmt::format(
        "{} of {:a} (and {:a}) is {}, not {}", function.name, x[worst], y[worst], got[worst], expected[worst]);
  }
}

bool fuses_multiply_add(const Client& client) {
  static const Kernel kernel{"residue", [](k::InOut<float> x) { x[0] = k::fma(x[0], 3, -1); }};
  auto x = client.upload(std::array{1 / 3.0F});
  client.launch(kernel, {.threads = 1, .block = 1}, x);
  return client.download(x)[0] != 0;
}

TEST_P(Conformance, MathsInF32KeepsItsBounds) {
  where_floats_are_ieee([&] { expect_bounds<float>(client(), fuses_multiply_add(client())); });
}

TEST_P(Conformance, MathsInF64KeepsItsBounds) {
  where_floats_are_ieee([&] { expect_bounds<double>(client(), fuses_multiply_add(client())); });
}

template <class T>
void expect_exact_results(const Client& client) {
  const auto expect = [&](std::string_view name, const std::vector<T>& x, const std::vector<T>& expected) {
    EXPECT_EQ(evaluate(client, name, x, x), expected) << name;
  };
  std::vector<T> exponents;
  std::vector<T> powers;
  for (int n = Limits<T>::min_exponent - Limits<T>::digits; n < Limits<T>::max_exponent; ++n) {
    exponents.push_back(static_cast<T>(n));
    powers.push_back(std::ldexp(T{1}, n));
  }
  expect("exp2", exponents, powers);
  expect("log2", powers, exponents);
  expect("log10", {1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  for (const char* name : {"exp", "cos", "cosh"}) expect(name, {0}, {1});
  for (const char* name : {"tanh", "erf"}) expect(name, {30, -Limits<T>::infinity()}, {1, -1});
  EXPECT_EQ(evaluate<T>(client, "pow", powers, std::vector<T>(powers.size(), 1)), powers);
  EXPECT_EQ(evaluate<T>(client, "pow", std::vector<T>(powers.size(), 2), exponents), powers);
}

TEST_P(Conformance, MathsIsExactAtRoundArguments) {
  where_floats_are_ieee([&] { expect_exact_results<float>(client()); });
  where_floats_are_ieee([&] { expect_exact_results<double>(client()); });
}

template <class Narrow>
void expect_rounded_from_f32(const Client& client) {
  static const Kernel kernel{"narrow_exp",
                             [](k::InOut<Narrow> x) { x[k::global_id().x] = k::exp(x[k::global_id().x]); }};
  std::vector<Narrow> all;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits)
    all.push_back(std::bit_cast<Narrow>(static_cast<std::uint16_t>(bits)));
  auto buffer = client.upload(all);
  client.launch(kernel, {.threads = all.size()}, buffer);
  const std::vector<Narrow> got = client.download(buffer);
  for (std::size_t i = 0; i < all.size(); ++i) {
    // Either neighbour will do where the result is within the f32 function's error of a tie.
    const float exact = std::exp(float{all[i]});
    const float result = got[i];
    ASSERT_TRUE(std::isnan(exact)
                    ? std::isnan(result)
                    : result == Narrow(exact * (1 - 0x1p-21F)) || result == Narrow(exact * (1 + 0x1p-21F)))
        << "exp of " << float{all[i]} << " is " << result;
  }
}

TEST_P(Conformance, MathsInHalvesIsRoundedFromF32) {
  expect_rounded_from_f32<Half>(client());
  // Its subnormals are f32's.
  where_floats_are_ieee([&] { expect_rounded_from_f32<BFloat16>(client()); });
}

TEST_P(Conformance, MathsSpreadsOverVectors) {
  using Vector = Vec<float, 3>;
  const Kernel kernel{"vectors", [](k::F32 power, k::InOut<Vector> v) { v[0] = k::pow(v[0], power) + k::sin(v[0]); }};
  auto v = client().upload(std::array{Vector{0.5F, -2, 1e6}});
  client().launch(kernel, {.threads = 1, .block = 1}, -3.0F, v);
  const Vector got = client().download(v)[0];
  EXPECT_FLOAT_EQ(got.x, 8 + std::sin(0.5F));
  EXPECT_FLOAT_EQ(got.y, -0.125F + std::sin(-2.0F));
  EXPECT_FLOAT_EQ(got.z, std::sin(1e6F));
}

}  // namespace
}  // namespace anydev::testing
