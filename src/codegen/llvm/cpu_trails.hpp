#pragma once

#include <map>

#include "codegen/llvm/cpu_site.hpp"
#include "codegen/llvm/write_behind.hpp"

namespace anydev::codegen {

/// Keeps a few turns' words of each `Trail` in scratch memory, and then stores each thread's together.
class CpuTrails {
 public:
  /// To be written before their loop.
  void enter(GroupWriter& writer, std::map<ir::Id, Trail> trails);
  bool serves(ir::Id store) const { return states_.contains(store); }
  /// Writes that way for such a store.
  void try_holding_back(AccessSite& site);

 private:
  struct State {
    Trail trail;
    /// A variable: how many turns are held back. It is zero again before the loop can end.
    llvm::Value* held;
  };

  std::map<ir::Id, State> states_;
};

}  // namespace anydev::codegen
