#pragma once

#include <cstdint>
#include <vector>

#include "codegen/ptx_abi.hpp"
#include "ir/group_product.hpp"
#include "ir/kernel.hpp"

namespace anydev::codegen {

struct PlacedArray {
  std::uint32_t memory;
  /// Of a shared array, in the block's memory on a GPU.
  std::uint64_t offset;
};

/// The shared and local arrays, with the roundest sizes first, so that with no padding each is as aligned as its size.
inline std::vector<PlacedArray> lay_out_arrays(const ir::Signature& kernel) {
  std::vector<PlacedArray> placed;
  std::uint64_t used = 0;
  for (const std::uint64_t alignment : {ir::swizzled_bytes, 16U, 8U, 4U, 2U, 1U}) {
    for (std::uint32_t i = kernel.buffer_count(); i < kernel.memories.size(); ++i) {
      const ir::Memory& memory = kernel.memories[i];
      const std::uint64_t bytes = std::uint64_t{memory.element_size} * memory.count;
      if ((bytes % ir::swizzled_bytes == 0 ? ir::swizzled_bytes : ptx_alignment(bytes)) != alignment) continue;
      placed.push_back({i, used});
      if (memory.space == ir::Space::shared) used += bytes;
    }
  }
  return placed;
}

}  // namespace anydev::codegen
