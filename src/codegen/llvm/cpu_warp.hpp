#pragma once

#include "codegen/llvm/cpu_frame.hpp"

namespace anydev::codegen {

/// Writes a warp operation for a group that is exactly one warp.
Lanes write_cpu_warp(GroupWriter& writer, CpuFrame& frame, ir::Id operation);

}  // namespace anydev::codegen
