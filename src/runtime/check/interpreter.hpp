#pragma once

#include <optional>
#include <vector>

#include <anydev/error.hpp>

#include "ir/kernel.hpp"
#include "runtime/backend.hpp"
#include "runtime/check/ordering.hpp"

namespace anydev::runtime::check {

struct Outcome {
  /// The first.
  std::optional<Error> fault;
  /// With `find_races`, what it read and wrote of each buffer, from the first byte to the last.
  std::vector<Footprint> footprints;
};

/// Runs a kernel in traced form on host memory. Each thread runs alone until it must wait for its warp or its block,
/// so nothing here resembles the vectoriser that it is the oracle for.
Outcome interpret(const ir::Kernel& kernel, const Dispatch& dispatch, bool find_races);

}  // namespace anydev::runtime::check
