#include <fmt/core.h>

#include <algorithm>

#include <anydev/device/value.hpp>
#include <anydev/error.hpp>

#include "base/text.hpp"

namespace anydev {

bool Device::can_read_tensor(std::span<const std::int64_t> shape, std::span<const std::int64_t> strides) const {
  if (shape.size() != strides.size()) {
    throw Error(Reason::invalid_argument,
                fmt::format("a shape of rank {} has {}", shape.size(), base::counted(strides.size(), "stride")));
  }
  if (std::any_of(shape.begin(), shape.end(), [](std::int64_t extent) { return extent < 0; })) {
    throw Error(Reason::invalid_argument, "a shape has a negative extent");
  }
  if (base::contains(shape, 0)) return true;

  bool may_pad = is_cuda() || is_hip() || is_metal();
  std::int64_t dense = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;  // Its stride is never used.
    const bool between_rows = axis + 1 < shape.size();
    const bool is_padding = between_rows && may_pad && strides[axis] > dense;
    if (strides[axis] != dense && !is_padding) return false;
    if (between_rows) may_pad = false;
    if (__builtin_mul_overflow(strides[axis], shape[axis], &dense)) return false;
  }
  return true;
}

}  // namespace anydev
