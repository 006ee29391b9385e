#pragma once

// The matrix units of sm_75 and later. Each gives a struct of four results.

#include "codegen/llvm/arithmetic.hpp"

namespace anydev::codegen {

llvm::Value* write_matrix_load(Builder& b, llvm::Value* shared_row, bool transposed);
llvm::Value* write_matrix_product(Builder& b, llvm::ArrayRef<llvm::Value*> operands, bool bf16,
                                  std::uint32_t capability);

/// `left` and `right` point to the first elements of the two sides.
llvm::Value* start_group_product(Builder& b, const ir::Kernel& kernel, const ir::Instruction& it, llvm::Value* left,
                                 llvm::Value* right, llvm::ArrayRef<llvm::Value*> sums);
/// Takes what that gave, and gives all of a thread's sums.
llvm::Value* await_group_product(Builder& b, llvm::Value* started);

}  // namespace anydev::codegen
