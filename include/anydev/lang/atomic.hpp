#pragma once

// Atomic updates of an element of an `InOut` buffer or of shared memory, as in `k::atomic_add(counts[i], 1)`. Each
// gives the value that it replaced. They are for 32- and 64-bit integers; add and exchange are also for f32 and f64.
// They order nothing else: see `fence`.

#include <anydev/lang/array.hpp>

namespace anydev::lang {
namespace detail {

template <Op Kind, Op Combine = Op::add, class Target>
auto update_atomically(Target&& target, const auto&... operands) {
  constexpr bool is_element = !std::is_reference_v<Target> && requires { target.anydev_place(); };
  static_assert(is_element, "an atomic's first argument is written array[i], on an InOut buffer or a Shared array");
  if constexpr (is_element) {
    using T = HostType<Target>;
    static_assert(Scalar<T> && sizeof(T) >= 4, "atomics need a 32- or 64-bit scalar");
    static_assert(Integer<T> || (Combine == Op::add && Kind != Op::compare_exchange), "this atomic needs an integer");
    return Value<T>(atomic(Kind, Combine, target.anydev_place(), {convert<T>(operands).handle()...}));
  }
}

}  // namespace detail

// clang-format off
#define ANYDEV_DETAIL_ATOMIC(name, ...)                                                       \
  template <class Target>                                                                     \
  auto name(Target&& target, const auto& value) {                                             \
    return detail::update_atomically<__VA_ARGS__>(std::forward<Target>(target), value);       \
  }
// clang-format on

ANYDEV_DETAIL_ATOMIC(atomic_add, ir::Op::atomic, ir::Op::add)
ANYDEV_DETAIL_ATOMIC(atomic_min, ir::Op::atomic, ir::Op::min)
ANYDEV_DETAIL_ATOMIC(atomic_max, ir::Op::atomic, ir::Op::max)
ANYDEV_DETAIL_ATOMIC(atomic_and, ir::Op::atomic, ir::Op::bit_and)
ANYDEV_DETAIL_ATOMIC(atomic_or, ir::Op::atomic, ir::Op::bit_or)
ANYDEV_DETAIL_ATOMIC(atomic_xor, ir::Op::atomic, ir::Op::bit_xor)
ANYDEV_DETAIL_ATOMIC(atomic_exchange, ir::Op::exchange)

#undef ANYDEV_DETAIL_ATOMIC

/// Stores `desired` if the element equals `expected`. It succeeded if the result equals `expected`.
template <class Target>
auto atomic_compare_exchange(Target&& target, const auto& expected, const auto& desired) {
  return detail::update_atomically<ir::Op::compare_exchange>(std::forward<Target>(target), desired, expected);
}

}  // namespace anydev::lang
