#pragma once

#include <anydev/anydev.hpp>

#include "image.hpp"

/// An image in a device's memory.
struct Picture {
  int width;
  int height;
  anydev::Buffer<Pixel> pixels;
};

// Each launches one kernel, and may return before it is done. `from` and `to` have one size.

void draw_mandelbrot(const anydev::Client& client, const Picture& to);
/// A 7 x 7 Gaussian blur.
void blur(const anydev::Client& client, const Picture& from, const Picture& to);
/// Darkens each pixel by the strength of the edge that runs through it.
void ink_edges(const anydev::Client& client, const Picture& from, const Picture& to);
