#pragma once

#include <cstdint>
#include <vector>

#include "codegen/llvm/shape.hpp"
#include "ir/kernel.hpp"

namespace anydev::codegen {

/// How a block's threads map onto code. A group of `width` threads runs in step, each value as `parts()` vectors of
/// `lanes`. All three are powers of two. With one thread in a group, the code is plain scalar code.
struct Grouping {
  std::uint32_t lanes = 1;
  std::uint32_t width = 1;
  /// The groups that the generated code loops over.
  std::uint32_t groups = 1;
  /// The last group has lanes past the block's end.
  bool ragged = false;

  std::uint32_t parts() const { return width / lanes; }
};

/// Where the threads of a kernel in SSA form can differ, in their values and in their paths. A shape speaks only of
/// the threads that run the instruction, so a loop's counter stays uniform while threads drop out of the loop.
class Divergence {
 public:
  Divergence(const ir::Kernel& kernel, const ir::Regions& regions, Grouping grouping);

  const Shape& shape(ir::Id value) const { return shapes_[value]; }
  /// It must be held as vectors.
  bool varies(ir::Id value) const { return shapes_[value].span < grouping_.lanes; }
  bool is_group_uniform(ir::Id value) const {
    return shapes_[value].span >= grouping_.width && shapes_[value].stride == 0;
  }
  bool is_block_uniform(ir::Id value) const { return shapes_[value].span == Shape::whole_block; }

  /// The region holds a barrier between several groups, so the whole block goes through it together.
  bool is_block_level(ir::Id region) const { return block_level_[region]; }
  /// Threads that enter the scope together may leave it apart, so leaving it masks lanes off and does not branch.
  bool is_divergent(ir::Id scope) const;
  /// Some threads that enter the scope may jump past its end.
  bool is_bypassed(ir::Id scope) const { return bypassed_[scope]; }
  /// Some lanes may be masked off at this instruction. At least one is always on.
  bool is_partial(ir::Id id) const { return partial_[id]; }

 private:
  bool sweep();
  bool note_leave(ir::Id leave);
  Shape shape_of(ir::Id id) const;
  Shape shape_of_phi(ir::Id id) const;
  void mark_masked_code();

  const ir::Kernel& kernel_;
  const ir::Regions& regions_;
  Grouping grouping_;
  std::vector<Shape> shapes_;
  /// For a scope: the run of threads that always leave it together.
  std::vector<std::uint32_t> agreement_;
  std::vector<bool> block_level_;
  std::vector<bool> bypassed_;
  std::vector<bool> partial_;
  std::uint64_t sweeps_ = 0;
};

}  // namespace anydev::codegen
