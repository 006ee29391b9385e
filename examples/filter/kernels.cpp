// A kernel is a C++ function that says what one thread does. It runs once, on the host, where each operation on a k::
// value is recorded; the record is then compiled for the device. So native loops unroll and helpers are inlined, while
// k::range and k::when are the loops and branches that the device runs.

#include "kernels.hpp"

#include <array>

namespace {

namespace k = anydev::lang;

/// A pixel's channels as floats, from 0 to 255.
using Rgba = anydev::Vec<float, 4>;
using Colour = k::Value<Rgba>;

// One thread for each pixel, in blocks of this shape.
constexpr int block_width = 32;
constexpr int block_height = 8;

anydev::Launch over(const Picture& picture) {
  return {.threads = {picture.width, picture.height}, .block = {block_width, block_height}};
}

/// Beyond its border, an image repeats its outermost pixels.
Colour colour_at(k::In<Pixel> image, k::I32 width, k::I32 height, k::I32 x, k::I32 y) {
  return k::cast<float>(image[k::clamp(y, 0, height - 1) * width + k::clamp(x, 0, width - 1)]);
}

k::Value<Pixel> to_pixel(const Colour& colour) { return k::cast<std::uint8_t>(colour + 0.5); }

/// Scales red, green and blue, and keeps alpha.
Colour scaled(const Colour& colour, k::F32 factor) { return colour * Colour(factor, factor, factor, 1); }

void mandelbrot_kernel(k::I32 width, k::I32 height, k::Out<Pixel> to) {
  const auto at = k::cast<int>(k::global_id());
  k::exit_if((at.x >= width) | (at.y >= height));  // The grid is rounded up to whole blocks.

  const auto step = 3.4 / k::cast<float>(width);
  const auto c_real = k::cast<float>(at.x - width / 2) * step - 0.65;
  const auto c_imaginary = k::cast<float>(at.y - height / 2) * step;

  // Values are immutable. What a loop or a branch changes is a k::Var.
  k::Var<float> real;
  k::Var<float> imaginary;
  k::Var<Rgba> colour(24, 20, 48, 255);
  for (auto turn : k::range(200)) {
    const auto next_real = real * real - imaginary * imaginary + c_real;
    imaginary = 2 * real * imaginary + c_imaginary;
    real = next_real;
    const auto square = real * real + imaginary * imaginary;
    for (auto _ : k::when(square > 256)) {
      const auto phase = k::sqrt(k::cast<float>(turn) + 4 - k::log2(k::log2(square)));
      const auto wave = 150 + 105 * k::cos(phase + k::Vec3<float>(1.4, 2.0, 2.7));
      colour = Colour(wave.x, wave.y, wave.z, 255);
      k::break_if(true);
    }
  }
  to[at.y * width + at.x] = to_pixel(colour);
}

constexpr std::array<float, 7> gaussian{1 / 64.F, 6 / 64.F, 15 / 64.F, 20 / 64.F, 15 / 64.F, 6 / 64.F, 1 / 64.F};
constexpr int radius = gaussian.size() / 2;

/// The weighted sum of the cells that start at `first` and lie `stride` apart.
Colour smooth(const k::Shared<Rgba>& cells, k::I32 first, int stride) {
  k::Var<Rgba> sum;
  for (int tap = 0; tap <= 2 * radius; ++tap) sum += gaussian[tap] * cells[first + tap * stride];
  return sum;
}

void blur_kernel(k::I32 width, k::I32 height, k::In<Pixel> from, k::Out<Pixel> to) {
  const auto at = k::cast<int>(k::global_id());
  const auto own = k::cast<int>(k::thread_id());

  // The block's threads copy its pixels, and a margin around them, into the memory that they share.
  constexpr int tile_width = block_width + 2 * radius;
  constexpr int tile_height = block_height + 2 * radius;
  k::Shared<Rgba> tile(std::size_t{tile_width} * tile_height);
  for (auto row : k::range(own.y, tile_height, block_height)) {
    for (auto column : k::range(own.x, tile_width, block_width)) {
      const auto colour = colour_at(from, width, height, at.x - own.x - radius + column, at.y - own.y - radius + row);
      // Weighted by alpha, so that what cannot be seen does not bleed into what can.
      tile[row * tile_width + column] = scaled(colour, colour.w);
    }
  }
  k::barrier();

  // A Gaussian is separable: blur along the rows, then down the columns.
  k::Shared<Rgba> rows(std::size_t{block_width} * tile_height);
  for (auto row : k::range(own.y, tile_height, block_height)) {
    rows[row * block_width + own.x] = smooth(tile, row * tile_width + own.x, 1);
  }
  k::barrier();

  k::exit_if((at.x >= width) | (at.y >= height));
  const auto sum = smooth(rows, own.y * block_width + own.x, block_width);
  to[at.y * width + at.x] = to_pixel(scaled(sum, k::select(sum.w > 0, 1 / sum.w, 0)));
}

void ink_edges_kernel(k::I32 width, k::I32 height, k::In<Pixel> from, k::Out<Pixel> to) {
  const auto at = k::cast<int>(k::global_id());
  k::exit_if((at.x >= width) | (at.y >= height));

  const auto colour = [&](int right, int down) { return colour_at(from, width, height, at.x + right, at.y + down); };
  const auto light = [&](int right, int down) { return k::dot(colour(right, down), Rgba{0.299, 0.587, 0.114, 0}); };

  // Sobel's operator.
  const auto across = light(1, -1) + 2 * light(1, 0) + light(1, 1) - light(-1, -1) - 2 * light(-1, 0) - light(-1, 1);
  const auto down = light(-1, 1) + 2 * light(0, 1) + light(1, 1) - light(-1, -1) - 2 * light(0, -1) - light(1, -1);
  const auto ink = k::min(k::sqrt(across * across + down * down) / 128, 1);
  to[at.y * width + at.x] = to_pixel(scaled(colour(0, 0), 1 - ink));
}

}  // namespace

// A kernel is compiled at its first launch on each device. Arguments are checked against its parameters' types.

void draw_mandelbrot(const anydev::Client& client, const Picture& to) {
  static const anydev::Kernel kernel{"mandelbrot", mandelbrot_kernel};
  client.launch(kernel, over(to), to.width, to.height, to.pixels);
}

void blur(const anydev::Client& client, const Picture& from, const Picture& to) {
  static const anydev::Kernel kernel{"blur", blur_kernel};
  client.launch(kernel, over(to), to.width, to.height, from.pixels, to.pixels);
}

void ink_edges(const anydev::Client& client, const Picture& from, const Picture& to) {
  static const anydev::Kernel kernel{"ink_edges", ink_edges_kernel};
  client.launch(kernel, over(to), to.width, to.height, from.pixels, to.pixels);
}
