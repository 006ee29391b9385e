#pragma once

#include <optional>

#include <anydev/error.hpp>

#include "ir/kernel.hpp"
#include "runtime/backend.hpp"

namespace anydev::runtime::check {

/// Runs a kernel in traced form on host memory, and gives its first fault. Each thread runs alone until it must wait
/// for its warp or its block, so nothing here resembles the vectoriser that it is the oracle for.
std::optional<Error> interpret(const ir::Kernel& kernel, const Dispatch& dispatch);

}  // namespace anydev::runtime::check
