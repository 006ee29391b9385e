#pragma once

#include <cstdint>
#include <span>

#include "ir/kernel.hpp"

namespace anydev::codegen {

/// How a value varies over a block's threads: within each aligned run of `span` threads, it is that run's first value
/// plus `stride` for each thread, modulo the type's width. So one scalar a run describes it. Uniform values have stride
/// 0, a thread's rank has stride 1, and a value about which nothing is known has span 1.
struct Shape {
  /// A span that covers any block.
  static constexpr std::uint32_t whole_block = 2048;

  std::uint32_t span = 1;
  std::uint64_t stride = 0;
  /// The low bits that are zero in every run's first value.
  unsigned zeros = 0;

  /// The same value described in shorter runs.
  Shape in_runs_of(std::uint32_t shorter) const;
  bool operator==(const Shape&) const = default;
};

/// A shape that describes both.
Shape meet(const Shape& a, const Shape& b);

/// The shape of an arithmetic instruction, from its operands' shapes.
Shape arithmetic_shape(const ir::Kernel& kernel, const ir::Instruction& instruction, std::span<const Shape> operands);

}  // namespace anydev::codegen
