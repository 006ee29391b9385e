#pragma once

#include "codegen/llvm/cpu_frame.hpp"
#include "codegen/llvm/row_loop.hpp"

namespace anydev::codegen {

/// Runs the loop for one active thread after another, a vector of turns at a time, and gives each total's last value.
/// It does nothing and goes to `otherwise` if the rows are short or out of range, or `apart` or `equal` does not hold.
std::map<ir::Id, Lanes> write_along_rows(GroupWriter& writer, CpuFrame& frame, const RowLoop& loop,
                                         llvm::BasicBlock* otherwise);

}  // namespace anydev::codegen
