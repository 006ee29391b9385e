#pragma once

// A locked instruction costs tens of cycles, and far more when cores take its line from each other. These ways gather
// many threads' updates into one.

#include <map>
#include <vector>

#include "codegen/llvm/cpu_site.hpp"

namespace anydev::codegen {

/// Updates one element, and gives its old value. `operands` are those after the index.
llvm::Value* update_element(AccessSite& site, llvm::Value* address, llvm::ArrayRef<llvm::Value*> operands, bool locked);

class CpuAtomics {
 public:
  CpuAtomics(GroupWriter& writer, CpuFrame& frame);

  /// Writes the way for an atomic whose active lanes all name one element, if it has one.
  void try_together(AccessSite& site, bool mostly_equal);

  /// A small buffer that the kernel only adds to, or only takes minima in, and so on, is stood in for by a table in
  /// scratch memory, which needs no lock. These two are written around a run of so many blocks.
  void open_tallies(llvm::Value* blocks);
  void close_tallies();

  struct Tally {
    /// One of the atomics.
    ir::Id atomic;
    bool in_a_loop = false;
    llvm::Value* table = nullptr;
    llvm::Value* is_open = nullptr;
  };
  /// Null for other memories.
  const Tally* tally_of(std::uint32_t memory) const;

 private:
  bool can_regroup(ir::Id atomic) const;
  void for_each_entry(std::uint32_t memory, llvm::function_ref<void(llvm::Value* at, llvm::Value* entry)> body);

  GroupWriter& w_;
  CpuFrame& frame_;
  std::vector<std::uint32_t> uses_;
  std::map<std::uint32_t, Tally> tallies_;
};

}  // namespace anydev::codegen
