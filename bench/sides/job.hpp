#pragma once

// Work, described so that every side can run it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

using Bytes = std::vector<std::byte>;
using Shape = std::array<std::uint32_t, 2>;

/// A buffer's first contents.
struct Array {
  std::size_t size_bytes = 0;
  /// Empty for zeros.
  Bytes data = {};
};

/// One launch. A kernel's parameters are its buffers, then its scalars.
struct Step {
  std::string kernel;
  Shape blocks;
  /// Indices into the job's arrays.
  std::vector<std::uint32_t> buffers;
  /// The bits of each.
  std::vector<std::uint32_t> scalars = {};
};

struct Job {
  /// The peers' kernels are in programs/<program>.cl and .wgsl, where `BLOCK_X` and `BLOCK_Y` are the block's shape.
  std::string program;
  Shape block;
  std::vector<Array> arrays;
  std::vector<Step> steps;
  /// The index of the array that holds the result.
  std::uint32_t result = 0;
};

/// How a side takes its samples. A run is all of the job's steps, then a wait.
struct Pace {
  /// For runs too short for the clock: a sample is the mean of this many.
  std::uint32_t runs_per_sample = 1;
  /// An untimed sleep before each sample.
  std::uint32_t pause_ms = 0;
};

}  // namespace bench
