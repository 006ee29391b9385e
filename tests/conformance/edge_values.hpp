#pragma once

// Holds operations to plain C++ on every pair of a type's awkward values.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "conformance/subjects.hpp"

namespace anydev::testing {

inline constexpr std::uint32_t edge_count = 16;

template <class T>
std::array<T, edge_count> edge_values() {
  const auto list = [](auto... values) { return std::array<T, edge_count>{static_cast<T>(values)...}; };
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    return list(0, 1, 2, 3, 7, 31, 32, 65, -1, -2, -8, Limits::min(), Limits::min() + 1, Limits::max(),
                Limits::max() / 2 + 1, 0x4000'0040'0100'0101);
  } else if constexpr (std::is_floating_point_v<T>) {
    return list(0, -0.0, 0.1, -0.5, 2.5, -3.5, 255.5, -129, 0x1p23 + 1, 0x1p31, -0x1p63, 0x1p64, Limits::denorm_min(),
                Limits::max(), -Limits::infinity(), Limits::quiet_NaN());
  } else {
    return list(0.F, -0.F, 0.1F, -0.5F, 1.F, 2.5F, -3.5F, 3.F, 255.5F, -129.F, 2047.F, 65504.F, 0x1p-24F, 0x1p-130F,
                -INFINITY, NAN);
  }
}

/// Halves are seen as floats. Only doubles need the device to have doubles.
template <class T>
using SeenAs = std::conditional_t<sizeof(T) == 8, double, float>;
template <class T>
using BitsSeen = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// Any result as 64 bits, with all NaNs alike.
template <class T>
std::uint64_t encode(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value);
  } else {
    const auto seen = static_cast<SeenAs<T>>(value);
    return std::isnan(seen) ? UINT64_MAX : std::bit_cast<BitsSeen<T>>(seen);
  }
}

template <class T>
k::U64 encode(const k::Value<T>& value) {
  if constexpr (std::is_integral_v<T>) {
    return k::cast<std::uint64_t>(value);
  } else {
    const k::U64 bits = k::cast<std::uint64_t>(k::bit_cast<BitsSeen<T>>(k::cast<SeenAs<T>>(value)));
    return k::select(value != value, UINT64_MAX, bits);  // NOLINT(misc-redundant-expression)
  }
}

template <class T>
struct Operation {
  /// The two forms must also agree on the result's type.
  template <class Traced, class Host>
  Operation(const char* text, Traced, Host)
      : name(text),
        traced([](const k::Value<T>& a, const k::Value<T>& b) { return encode(Traced()(a, b)); }),
        host([](T a, T b) { return encode(Host()(a, b)); }) {
    static_assert(std::is_same_v<std::invoke_result_t<Traced, k::Value<T>, k::Value<T>>,
                                 k::Value<std::invoke_result_t<Host, T, T>>>);
  }

  const char* name;
  k::U64 (*traced)(const k::Value<T>&, const k::Value<T>&);
  std::uint64_t (*host)(T, T);
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ANYDEV_OPERATION(traced, host)                                                             \
  Operation<T>(                                                                                    \
      #traced, [](const k::Value<T>& a, [[maybe_unused]] const k::Value<T>& b) { return traced; }, \
      [](T a, [[maybe_unused]] T b) { return host; })

/// A compiler has a path of its own for each.
enum class Operands { varying, uniform, second_constant, constant };

/// Each turn takes another pair, and folds its result into one hash for each thread and operation.
template <class T, std::vector<Operation<T>> (*Operations)()>
class EdgeCheck {
 public:
  static void run(const Client& client, Operands operands) {
    const Buffer<std::uint64_t> results = client.zeros<std::uint64_t>(Operations().size() * edge_count);
    client.launch(Kernel("edges", &body, {.checked = false, .floats = FloatMode::strict}),
                  {.threads = edge_count, .block = operands == Operands::uniform ? 1 : edge_count}, operands,
                  client.upload(edge_values<T>()), results);
    const std::vector<std::uint64_t> hashes = client.download(results);
    const auto edges = edge_values<T>();
    auto hash = hashes.begin();
    for (const Operation<T>& operation : Operations()) {
      for (std::uint32_t thread = 0; thread < edge_count; ++thread) {
        std::uint64_t expected = 0;
        for (std::uint32_t turn = 0; turn < edge_count; ++turn) {
          const T a = edges.at(operands == Operands::constant ? turn : thread);
          const T b = edges.at(operands >= Operands::second_constant ? constant_for(turn) : thread ^ turn);
          expected = fold(expected, operation.host(a, b));
        }
        EXPECT_EQ(*hash++, expected) << operation.name << " on " << ::testing::internal::GetTypeName<T>()
                                     << ", operands of kind " << static_cast<int>(operands) << ", edge " << thread;
      }
    }
  }

 private:
  static std::uint32_t constant_for(std::uint32_t turn) { return (5 * turn + 3) % edge_count; }
  static auto fold(const auto& hash, const auto& result) { return ((hash << 7U) | (hash >> 57U)) + result; }

  static void body(k::Config<Operands> operands, k::In<T> edges, k::Out<std::uint64_t> results) {
    const k::U32 thread = *operands == Operands::uniform ? k::block_id().x : k::thread_rank();
    const std::vector<Operation<T>> operations = Operations();
    std::vector<k::Var<std::uint64_t>> hashes(operations.size());
    const auto apply_all = [&](const k::Value<T>& a, const k::Value<T>& b) {
      for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = fold(hashes[i], operations[i].traced(a, b));
    };
    const k::Value<T> own = edges[thread];
    if (*operands >= Operands::second_constant) {
      const auto constants = edge_values<T>();
      for (std::uint32_t turn = 0; turn < edge_count; ++turn)
        apply_all(*operands == Operands::constant ? constants.at(turn) : own, constants.at(constant_for(turn)));
    } else {
      for (const k::U32& turn : k::range(edges.size())) apply_all(own, edges[thread ^ turn]);
    }
    for (std::uint32_t i = 0; i < hashes.size(); ++i) results[i * edge_count + thread] = hashes[i];
  }
};

}  // namespace anydev::testing
