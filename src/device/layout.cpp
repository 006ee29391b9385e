#include "device/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <anydev/device/value.hpp>
#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev {

std::optional<Reach> reach_of(std::span<const std::int64_t> shape, std::span<const std::int64_t> strides) {
  if (shape.size() != strides.size()) {
    throw Error(Reason::invalid_argument,
                fmt::format("the shape [{}] has {}", fmt::join(shape, ", "), base::counted(strides.size(), "stride")));
  }
  if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; }))
    throw Error(Reason::invalid_argument, fmt::format("the shape [{}] has a negative size", fmt::join(shape, ", ")));

  // It leaves room to count in bytes, and to step one past any end.
  constexpr std::int64_t most = std::int64_t{1} << 56U;
  const bool empty = std::ranges::contains(shape, 0);
  Reach reach{0, 1};
  std::int64_t elements = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] <= 1) continue;
    if (__builtin_mul_overflow(elements, shape[axis], &elements) || elements > most) return std::nullopt;
    std::int64_t distance = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &distance) || distance > most || distance < -most)
      return std::nullopt;
    reach = {reach.lowest + std::min<std::int64_t>(distance, 0), reach.count + std::abs(distance)};
    if (reach.count > most) return std::nullopt;
  }
  return empty ? Reach() : reach;
}

bool Device::can_read_tensor(std::span<const std::int64_t> shape, std::span<const std::int64_t> strides) const {
  return reach_of(shape, strides) && shape.size() <= most_tensor_axes;
}

}  // namespace anydev
