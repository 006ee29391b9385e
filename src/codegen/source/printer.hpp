#pragma once

#include <cstdint>
#include <string>

#include "codegen/source/dialect.hpp"
#include "ir/kernel.hpp"

namespace anydev::codegen::source {

/// The threads to launch in a block: whole warps, whose extra threads do nothing. Warp operations need them, and in a
/// part-filled vector lavapipe runs loops for threads that do not exist.
std::uint32_t threads_to_launch(const ir::Kernel& kernel);

/// What the printed statements call a value.
std::string name_of_value(ir::Id id);

/// The statements of a kernel in SSA form. Every thread runs to their end, and meets every barrier.
/// Throws `missing_feature` if its loops nest too deeply for the dialect.
std::string print_body(const ir::Kernel& ssa, Dialect& dialect);

}  // namespace anydev::codegen::source
