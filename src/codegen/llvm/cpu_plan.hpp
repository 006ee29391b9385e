#pragma once

// Choices that shape a kernel's CPU code, made before any of it is written.

#include <vector>

#include "codegen/compiler.hpp"
#include "codegen/llvm/divergence.hpp"

namespace anydev::codegen {

Grouping choose_grouping(const ir::Kernel& kernel, Target target);

/// How many times to write out a loop's body.
unsigned choose_copies(const ir::Kernel& kernel, Target target, const ir::Regions& regions, Grouping grouping,
                       ir::Id repeat);

/// Whether it is a running sum of a thread alone, which waits for it in each turn. On most CPUs an addition is quicker
/// than a fused one.
bool is_faster_unfused(const ir::Kernel& kernel, Target target, Grouping grouping, ir::Id value);

/// See `Code::block_cost`.
std::uint64_t estimate_block_cost(const ir::Kernel& kernel, const Divergence& divergence, Grouping grouping);

/// How each value gets from the phase that makes it, across a barrier, to a phase that uses it.
class Carriage {
 public:
  Carriage(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence);

  /// It is cheaper to work out again than to keep in memory, as indices are.
  bool is_recomputed(ir::Id value) const { return recomputed_[value]; }
  /// The value whose memory it is kept in: itself, or the loop's phi that it replaces at the end of the turn.
  ir::Id home(ir::Id value) const { return home_[value]; }

 private:
  std::vector<bool> recomputed_;
  std::vector<ir::Id> home_;
};

}  // namespace anydev::codegen
