#pragma once

#include <map>

#include "codegen/llvm/cpu_site.hpp"
#include "codegen/llvm/index_gain.hpp"

namespace anydev::codegen {

/// A processor's prefetcher follows a few dozen dense streams, each within a page, and the tiles and strides of a GPU's
/// kernels are not that. But a host thread takes blocks in order along x, so most indices tell where later blocks, or
/// later turns of a loop, will go. This asks for that memory ahead of time.
class CpuPrefetches {
 public:
  CpuPrefetches(const GroupWriter& writer, const std::vector<Spread>& spreads);

  bool foresees(ir::Id access) const { return leads_.contains(access); }
  /// To be written before each access.
  void write(AccessSite& site) const;

 private:
  struct Lead {
    /// In elements.
    Gain distance;
    Prefetch kind;
  };

  std::map<ir::Id, Lead> leads_;
};

}  // namespace anydev::codegen
