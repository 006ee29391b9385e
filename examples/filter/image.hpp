#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <anydev/vec.hpp>

/// Red, green, blue and alpha, as x, y, z and w.
using Pixel = anydev::Vec<std::uint8_t, 4>;

struct Image {
  int width;
  int height;
  /// Row by row, from the top left.
  std::vector<Pixel> pixels;
};

/// Reads a PNG or a JPEG of any depth and channels. A JPEG is turned the way up that its camera noted.
/// Both functions throw `std::runtime_error`.
Image read_image(const std::string& path);
void write_png(const Image& image, const std::string& path);
