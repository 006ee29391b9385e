#pragma once

// Operations across a warp: 32 threads with consecutive ranks, on every device. All of a warp's threads that have not
// exited must reach the same operation. Those that have, or that lie past the block's end, are absent.

#include <cstdint>

#include <anydev/lang/arithmetic.hpp>
#include <anydev/lang/grid.hpp>

namespace anydev::lang {

inline constexpr std::uint32_t warp_size = 32;

/// The thread's number in its warp.
U32 lane_id();
/// The warp's number in its block.
U32 warp_id();

/// Bit n is set if the condition holds in lane n.
U32 ballot(const Bool& condition);
Bool warp_any(const Bool& condition);
Bool warp_all(const Bool& condition);

/// `value` as lane `lane % 32` has it; zero if that lane is absent.
template <detail::Traced A, class Lane>
  requires detail::Integer<detail::HostType<Lane>>
auto shuffle(const A& value, const Lane& lane) {
  const detail::Handle source = detail::operand<std::uint32_t>(lane);
  return detail::map_leaves<detail::HostType<A>>(
      [&]<class X>(const X& x) {
        using T = detail::HostType<X>;
        return Value<T>(detail::emit(ir::Op::shuffle, detail::type_of<T>(), {x.handle(), source}));
      },
      value);
}

/// From the lane whose number differs in the bits of `mask`.
auto shuffle_xor(const detail::Traced auto& value, const auto& mask) {
  return shuffle(value, lane_id() ^ U32(detail::operand<std::uint32_t>(mask)));
}

/// From the lane `distance` above; the top lanes keep their own.
auto shuffle_down(const detail::Traced auto& value, const auto& distance) {
  const U32 steps(detail::operand<std::uint32_t>(distance));
  return shuffle(value, lane_id() + select(steps < warp_size - lane_id(), steps, 0));
}

/// From the lane `distance` below; the bottom lanes keep their own.
auto shuffle_up(const detail::Traced auto& value, const auto& distance) {
  const U32 steps(detail::operand<std::uint32_t>(distance));
  return shuffle(value, lane_id() - select(steps <= lane_id(), steps, 0));
}

namespace detail {

template <Op Kind, Op Combine>
struct AcrossWarp {
  template <class A>
  auto operator()(const A& value) const {
    using T = std::conditional_t<Combine == Op::add, Promoted<HostType<A>>, HostType<A>>;
    static_assert(!std::is_same_v<T, bool>, "for Bool, use k::warp_any, k::warp_all or k::ballot");
    return Value<T>(emit_warp(Kind, Combine, operand<T>(value)));
  }
};

}  // namespace detail

// clang-format off
#define ANYDEV_DETAIL_WARP(name, op, combine)   \
  template <detail::Operands A>                 \
  auto name(const A& value) { return detail::spread(detail::AcrossWarp<ir::Op::op, ir::Op::combine>(), value); }
// clang-format on

/// Over the lanes present, given to each. Floats are summed in the same order on every device; 16-bit ones in f32.
ANYDEV_DETAIL_WARP(warp_sum, warp_reduce, add)
ANYDEV_DETAIL_WARP(warp_min, warp_reduce, min)
ANYDEV_DETAIL_WARP(warp_max, warp_reduce, max)

/// Over this lane and those present below it.
ANYDEV_DETAIL_WARP(warp_prefix_sum, warp_scan, add)
ANYDEV_DETAIL_WARP(warp_prefix_min, warp_scan, min)
ANYDEV_DETAIL_WARP(warp_prefix_max, warp_scan, max)

#undef ANYDEV_DETAIL_WARP

}  // namespace anydev::lang
