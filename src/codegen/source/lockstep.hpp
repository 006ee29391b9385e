#pragma once

#include <cstdint>
#include <vector>

#include "ir/kernel.hpp"

namespace anydev::codegen::source {

/// Which parts of a kernel in SSA form the whole block must go through together, and what it agrees on there.
class Lockstep {
 public:
  Lockstep(const ir::Kernel& kernel, const ir::Regions& regions);

  /// There is a barrier or a warp operation from `first` up to `end`.
  bool meets_in(ir::Id first, ir::Id end) const { return meetings_before_[end] != meetings_before_[first]; }
  bool meets_in(ir::Id region) const { return meets_in(region, regions_.end(region)); }

  /// The value is the same in every thread of the block, even in those that only idle past it.
  bool agrees_on(ir::Id value) const { return !varies_[value]; }

  /// Every way out of this `repeat` is taken by the whole block at once, even by threads that only idle through it.
  bool ends_together(ir::Id repeat) const { return !left_apart_[repeat]; }

 private:
  void find_varying_values();

  const ir::Kernel& kernel_;
  const ir::Regions& regions_;
  std::vector<std::uint32_t> meetings_before_;
  std::vector<bool> varies_;
  std::vector<bool> left_apart_;
};

}  // namespace anydev::codegen::source
