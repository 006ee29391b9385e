#pragma once

#include <array>
#include <cstdint>

#include <anydev/launch.hpp>
#include <anydev/properties.hpp>

namespace anydev::detail {

using Shape3 = std::array<std::uint32_t, 3>;

struct Grid {
  Shape3 block;
  Shape3 blocks;

  bool empty() const { return blocks[0] == 0 || blocks[1] == 0 || blocks[2] == 0; }
};

/// A launch with its defaults filled in. Throws `invalid_argument` if it makes no sense or is too large for the device.
Grid resolve(const Launch& launch, const Properties& device);

}  // namespace anydev::detail
