#pragma once

#include <array>
#include <concepts>
#include <cstdint>

namespace anydev {

/// A size in one, two or three dimensions: `n`, `{width, height}` or `{x, y, z}`.
struct Extent {
  std::array<std::int64_t, 3> size{1, 1, 1};
  /// How many were given; 0 for an extent that was left out.
  int dimensions = 0;

  constexpr Extent() = default;

  template <std::integral... Size>
    requires(sizeof...(Size) >= 1 && sizeof...(Size) <= 3)
  constexpr Extent(Size... sizes) {
    ((size[static_cast<std::size_t>(dimensions++)] = static_cast<std::int64_t>(sizes)), ...);
  }
};

/// The grid of a launch: `{.threads = n}`, `{.threads = {w, h}, .block = {16, 16}}` or `{.blocks = rows}`. Give either
/// `threads` or `blocks`. An empty grid runs nothing, and one past the device's `Properties` is `invalid_argument`.
struct Launch {
  /// Rounded up to whole blocks, so a kernel checks its index against the end of its data.
  Extent threads{};
  /// At most `max_blocks` along each axis, and 2^56 in all.
  Extent blocks{};
  /// At most 1,024 threads. The default is 256, or 16 x 16 for a grid given in more dimensions.
  Extent block{};
};

}  // namespace anydev
