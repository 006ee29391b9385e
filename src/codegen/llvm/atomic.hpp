#pragma once

#include "codegen/llvm/arithmetic.hpp"

namespace anydev::codegen {

/// Writes an `atomic`, `exchange` or `compare_exchange` on one element, and gives the value that it replaced.
/// `operands` are those after the index.
inline llvm::Value* write_atomic(Builder& b, const ir::Instruction& it, llvm::Value* address,
                                 llvm::ArrayRef<llvm::Value*> operands) {
  using Update = llvm::AtomicRMWInst;
  constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;
  const llvm::Align alignment(ir::byte_size(it.type));
  if (it.op == ir::Op::compare_exchange) {
    return b.CreateExtractValue(b.CreateAtomicCmpXchg(address, operands[1], operands[0], alignment, relaxed, relaxed),
                                0);
  }
  const Update::BinOp update = [&] {
    if (it.op == ir::Op::exchange) return Update::Xchg;
    switch (it.combine) {
      case ir::Op::min: return ir::is_signed(it.type) ? Update::Min : Update::UMin;
      case ir::Op::max: return ir::is_signed(it.type) ? Update::Max : Update::UMax;
      case ir::Op::bit_and: return Update::And;
      case ir::Op::bit_or: return Update::Or;
      case ir::Op::bit_xor: return Update::Xor;
      default: return ir::is_float(it.type) ? Update::FAdd : Update::Add;
    }
  }();
  return b.CreateAtomicRMW(update, address, operands[0], alignment, relaxed);
}

}  // namespace anydev::codegen
