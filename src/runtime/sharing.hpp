#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "ir/kernel.hpp"

namespace anydev::runtime {

/// A number for each of a launch's buffer arguments, the same for those in one piece of memory. Metal and wgpu give
/// those one binding, and so compile a kernel for each pattern.
using Sharing = std::vector<std::uint32_t>;

inline Sharing no_sharing(const ir::Signature& kernel) {
  Sharing sharing(kernel.buffer_count());
  std::iota(sharing.begin(), sharing.end(), 0);
  return sharing;
}

}  // namespace anydev::runtime
