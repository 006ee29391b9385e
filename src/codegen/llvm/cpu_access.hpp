#pragma once

#include <vector>

#include "codegen/llvm/cpu_atomics.hpp"
#include "codegen/llvm/cpu_each_lane.hpp"
#include "codegen/llvm/cpu_prefetch.hpp"
#include "codegen/llvm/cpu_records.hpp"
#include "codegen/llvm/cpu_trails.hpp"
#include "codegen/llvm/cpu_windows.hpp"
#include "codegen/llvm/row_loop.hpp"

namespace anydev::codegen {

/// Writes a kernel's loads, stores and atomics.
class CpuAccesses {
 public:
  CpuAccesses(GroupWriter& writer, CpuFrame& frame);

  /// For a group. Gives its result.
  Lanes write(ir::Id access);
  /// If the loop is to be written along its rows too.
  std::optional<RowLoop> choose_row_loop(ir::Id repeat);
  void skip_stores_if(llvm::Value* are_made, const RowLoop& loop);
  void before_loop(ir::Id repeat, const std::optional<CountedAccesses>& counted);
  /// These go around the code for a run of so many blocks.
  void before_blocks(llvm::Value* count) { atomics_.open_tallies(count); }
  void after_blocks() { atomics_.close_tallies(); }

 private:
  GroupWriter& w_;
  CpuFrame& frame_;
  std::vector<Spread> spreads_;
  CpuWindows windows_;
  CpuRecords records_;
  CpuTrails trails_;
  CpuPrefetches prefetches_;
  CpuAtomics atomics_;
  EachLane each_lane_;
  /// For a store that may have been made ahead of its loop, whether it has.
  std::map<ir::Id, llvm::Value*> made_ahead_;
  unsigned scatters_ = 0;
  std::set<ir::Id> row_loops_;
};

}  // namespace anydev::codegen
