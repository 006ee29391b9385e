#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "codegen/compiler.hpp"
#include "ir/kernel.hpp"

namespace anydev::codegen {

using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;

/// Writes the IR's arithmetic on scalars or on vectors alike, in forms that LLVM never turns into a library call, and
/// that are defined for any operands, since lanes that are masked off hold anything.
class Arithmetic {
 public:
  Arithmetic(Builder& builder, Target target, FloatMode floats) : b_(builder), target_(target), floats_(floats) {}

  /// Scalar for one lane. The 16-bit floats are held as integers.
  llvm::Type* type(ir::Type scalar, unsigned lanes = 1) const;
  llvm::Constant* constant(ir::Type scalar, std::uint64_t bits, unsigned lanes = 1) const;

  /// `operand_type` is the first operand's.
  llvm::Value* apply(const ir::Instruction& instruction, ir::Type operand_type, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* combine(ir::Op op, ir::Type scalar, llvm::Value* a, llvm::Value* b);

  /// Without mask registers, a vector of bools is held as lanes of 0 or -1: as bits, LLVM would pack and unpack it at
  /// every branch. These convert between that form and LLVM's own.
  llvm::Value* to_bits(llvm::Value* held);
  llvm::Value* from_bits(llvm::Value* bits);

 private:
  llvm::Value* select(llvm::Value* condition, llvm::Value* a, llvm::Value* b);
  llvm::Value* on_floats(ir::Op op, llvm::ArrayRef<llvm::Value*> operands);
  llvm::Value* scale(llvm::Value* x, llvm::Value* n);
  llvm::Value* on_integers(ir::Op op, ir::Type scalar, llvm::Value* a, llvm::Value* b);
  llvm::Value* divide(ir::Op op, ir::Type scalar, llvm::Value* a, llvm::Value* b);
  llvm::Value* round(ir::Op op, llvm::Value* x);
  llvm::Value* convert(ir::Type from, ir::Type to, llvm::Value* x);
  llvm::Value* saturate(ir::Type to, llvm::Value* x);
  llvm::Value* widen_half(ir::Type from, llvm::Value* x);
  llvm::Value* narrow_to_half(ir::Type to, llvm::Value* x);

  Builder& b_;
  Target target_;
  FloatMode floats_;
};

}  // namespace anydev::codegen
