#pragma once

#include "codegen/llvm/cpu_frame.hpp"

namespace anydev::codegen {

/// Writes a load, a store or an atomic for a group, and gives its result.
Lanes write_cpu_access(GroupWriter& writer, CpuFrame& frame, ir::Id access);

}  // namespace anydev::codegen
