#pragma once

// The matrix units of sm_75 and later.

#include "codegen/llvm/arithmetic.hpp"

namespace anydev::codegen {

// Each gives a struct of four results.
llvm::Value* write_matrix_load(Builder& b, llvm::Value* shared_row, bool transposed);
llvm::Value* write_matrix_product(Builder& b, llvm::ArrayRef<llvm::Value*> operands, bool bf16,
                                  std::uint32_t capability);

/// One piece of work for a group of four warps. It gives the results of all the `group_product`s that are in a row.
class RunningProduct {
 public:
  /// Starts it, and waits for it unless a batch of copies can be started first. `left` and `right` point to the first
  /// elements of the two sides.
  RunningProduct(Builder& b, const ir::Kernel& kernel, ir::Id first, llvm::Value* left, llvm::Value* right,
                 llvm::function_ref<llvm::Value*(ir::Id)> value_of);

  ir::Id first() const { return first_; }
  ir::Id end() const { return end_; }
  /// Waits if `batch` is the `end_batch` that it was left running for. Then each `sum` has to be taken anew.
  bool await_at(ir::Id batch);
  llvm::Value* sum(ir::Id id) const;

 private:
  ir::Id find_overlapping_batch() const;
  void await();

  Builder& b_;
  const ir::Kernel& kernel_;
  ir::Id first_;
  ir::Id end_;
  ir::Id batch_ = ir::no_id;
  llvm::Value* sums_ = nullptr;
};

}  // namespace anydev::codegen
