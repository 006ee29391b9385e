#include "conformance/each_thread.hpp"
#include "conformance/edge_values.hpp"

namespace anydev::testing {
namespace {

using std::uint16_t;
using std::uint32_t;

template <class To, class From>
To converted(From from) {
  if constexpr (std::is_class_v<From> || std::is_class_v<To>) {
    if constexpr (std::is_class_v<To>) return To(static_cast<float>(from));
    if constexpr (!std::is_class_v<To>) return converted<To>(static_cast<float>(from));
  } else {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
      using Limits = std::numeric_limits<To>;
      if (std::isnan(from)) return 0;
      if (from <= static_cast<From>(Limits::min())) return Limits::min();
      if (from >= static_cast<From>(Limits::max())) return Limits::max();
    }
    return static_cast<To>(from);
  }
}

template <class T, class... To>
std::vector<Operation<T>> conversions_to() {
  const auto conversion = []<class Target>(Target) {
    static const std::string name = "cast to " + ::testing::internal::GetTypeName<Target>();
    return Operation<T>(
        name.c_str(), [](const k::Value<T>& a, const k::Value<T>&) { return k::cast<Target>(a); },
        [](T a, T) { return converted<Target>(a); });
  };
  return {conversion(To())...};
}

template <class... T>
struct Conversions {
  template <class From>
  static void check(const Client& client) {
    for (const Operands operands : {Operands::varying, Operands::uniform, Operands::constant})
      EdgeCheck<From, conversions_to<From, T...>>::run(client, operands);
  }
};

TEST_P(Conformance, EveryTypeConvertsToEveryOther) {
  // Doubles are in kernels of their own, so that a device without them still runs the rest.
  [&]<class... T>(Conversions<T...> to_others) {
    where_offered([&] { (to_others.template check<T>(client()), ...); });
    where_offered([&] {
      to_others.template check<double>(client());
      (Conversions<double>::check<T>(client()), ...);
      Conversions<double>::check<double>(client());
    });
  }(Conversions<bool, std::int8_t, std::uint8_t, std::int16_t, uint16_t, std::int32_t, uint32_t, std::int64_t,
                std::uint64_t, Half, BFloat16, float>());
}

TEST_P(Conformance, BitCastKeepsTheBits) {
  const auto bits = [](const auto& i) { return i * 0x01234567U & 0xBFFFFFFFU; };
  EXPECT_EQ(in_each_thread(client(), 1, 100, [](k::U32 i) { return k::bit_cast<float>(decltype(bits)()(i)); }),
            tabulate(100, [&](uint32_t i) { return std::bit_cast<float>(bits(i)); }));
  where_offered([&] {
    EXPECT_EQ(in_each_thread(client(), 1, 100, [](k::U32 i) { return k::bit_cast<std::int64_t>(-k::cast<double>(i)); }),
              tabulate(100, [](uint32_t i) { return std::bit_cast<std::int64_t>(-static_cast<double>(i)); }));
  });
}

/// A 16-bit format, worked out from its definition and not by <anydev/half.hpp>.
template <class T, int FractionBits>
struct Format {
  static constexpr uint32_t infinity = 0x7FFFU >> FractionBits << FractionBits;

  /// Infinity counts as the next power of two.
  static double size_of(uint32_t magnitude) {
    constexpr int bias = (1 << (14 - FractionBits)) - 1;
    const int exponent = static_cast<int>(magnitude >> FractionBits);
    const uint32_t fraction = magnitude % (1U << FractionBits) + (exponent != 0 ? 1U << FractionBits : 0);
    return std::ldexp(fraction, std::max(exponent, 1) - bias - FractionBits);
  }

  static void check_widening(const Client& client) {
    const std::vector<float> floats =
        in_each_thread(client, 256, 256, [](k::U32 i) { return k::cast<float>(k::bit_cast<T>(k::cast<uint16_t>(i))); });
    for (uint32_t bits = 0; bits < floats.size(); ++bits) {
      const uint32_t magnitude = bits & 0x7FFFU;
      const double size = magnitude < infinity ? size_of(magnitude) : magnitude == infinity ? INFINITY : NAN;
      ASSERT_EQ(encode(double{floats[bits]}), encode(bits == magnitude ? size : -size)) << std::hex << bits;
    }
  }

  /// Each number, the tie above it, and the floats on either side of that tie.
  static void check_narrowing(const Client& client) {
    std::vector<float> floats{INFINITY, 3.4e38F};
    std::vector<uint32_t> expected{infinity, infinity};
    for (uint32_t bits = 0; bits < infinity; ++bits) {
      const auto tie = static_cast<float>((size_of(bits) + size_of(bits + 1)) / 2);
      floats.insert(floats.end(),
                    {static_cast<float>(size_of(bits)), std::nextafter(tie, 0.F), tie, std::nextafter(tie, INFINITY)});
      expected.insert(expected.end(), {bits, bits, bits + bits % 2, bits + 1});
    }
    const Kernel narrow{"narrow", [](k::In<float> from, k::Out<Vec<T, 2>> to) {
                          auto i = k::global_id().x;
                          k::exit_if(i >= from.size());
                          to[i] = {k::cast<T>(from[i]), k::cast<T>(-from[i])};
                        }};
    const auto narrowed = client.zeros<Vec<T, 2>>(floats.size());
    client.launch(narrow, {.threads = floats.size()}, client.upload(floats), narrowed);
    const std::vector<Vec<T, 2>> results = client.download(narrowed);
    for (std::size_t i = 0; i < floats.size(); ++i) {
      ASSERT_EQ(results[i].x.bits, expected[i]) << std::hexfloat << floats[i];
      ASSERT_EQ(results[i].y.bits, expected[i] | 0x8000U) << std::hexfloat << -floats[i];
    }
  }
};

TEST_P(Conformance, EveryHalfWidensExactly) {
  Format<Half, 10>::check_widening(client());
  Format<BFloat16, 7>::check_widening(client());
}

TEST_P(Conformance, FloatsRoundToTheNearestHalfAndTiesToEven) {
  Format<Half, 10>::check_narrowing(client());
  Format<BFloat16, 7>::check_narrowing(client());
}

TEST_P(Conformance, ALargeIntegerWithFewSetBitsOverflowsAHalf) {
  const Kernel shifted{"shifted",
                       [](k::Out<float> out) { out[k::thread_rank()] = k::cast<Half>(k::thread_rank() << 15); }};
  const auto out = client().zeros<float>(3);
  client().launch(shifted, {.blocks = 1, .block = 3}, out);
  EXPECT_EQ(client().download(out), (std::vector<float>{0, 32768, INFINITY}));
}

}  // namespace
}  // namespace anydev::testing
