#pragma once

#include <map>
#include <vector>

#include "codegen/llvm/cpu_site.hpp"
#include "codegen/llvm/write_behind.hpp"

namespace anydev::codegen {

/// For one part: stores each thread's four or more words side by side, that many bytes past its listed element.
void store_words(AccessSite& site, llvm::Value* first_lane, const Lanes& words, std::uint64_t offset);

/// Holds back the stores of each `WriteBehind`, and makes them all at the last.
class CpuRecords {
 public:
  explicit CpuRecords(std::vector<WriteBehind> plan);

  bool serves(ir::Id store) const { return records_.contains(store); }
  /// Writes that way for such a store.
  void try_holding_back(AccessSite& site);

 private:
  std::vector<WriteBehind> plan_;
  /// For each store, its place in the plan.
  std::map<ir::Id, std::size_t> records_;
  /// For each of the plan: whether this group takes the way, as decided at the first store.
  std::vector<llvm::Value*> holds_;
};

}  // namespace anydev::codegen
