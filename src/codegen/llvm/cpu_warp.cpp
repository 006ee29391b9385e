#include "codegen/llvm/cpu_warp.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "ir/evaluate.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::Value;
using Picks = llvm::SmallVector<int, ir::warp_size>;

Lanes split(GroupWriter& w, Value* warp) {
  return w.each_part([&](unsigned part) {
    return w.b.CreateShuffleVector(warp, llvm::createSequentialMask(part * w.grouping.lanes, w.grouping.lanes, 0));
  });
}

Value* reduce(GroupWriter& w, const ir::Instruction& it, Value* warp) {
  for (unsigned half = ir::warp_size / 2; half > 1; half /= 2) {
    warp = w.arithmetic.combine(it.combine, it.type, w.b.CreateShuffleVector(warp, llvm::createStrideMask(0, 2, half)),
                                w.b.CreateShuffleVector(warp, llvm::createStrideMask(1, 2, half)));
  }
  return w.arithmetic.combine(it.combine, it.type, w.b.CreateExtractElement(warp, std::uint64_t{0}),
                              w.b.CreateExtractElement(warp, 1));
}

Value* scan(GroupWriter& w, const ir::Instruction& it, Value* warp) {
  Value* identities = w.arithmetic.constant(it.type, ir::identity_of(it.combine, it.type), ir::warp_size);
  for (unsigned half = 1; half < ir::warp_size; half *= 2) {
    Picks lower;
    for (unsigned lane = 0; lane < ir::warp_size; ++lane)
      lower.push_back(static_cast<int>((lane & half) != 0 ? lane / half * half - 1 : ir::warp_size + lane));
    warp = w.arithmetic.combine(it.combine, it.type, w.b.CreateShuffleVector(warp, identities, lower), warp);
  }
  return warp;
}

Lanes shuffle(GroupWriter& w, CpuFrame& frame, const ir::Instruction& it, Value* warp) {
  Builder& b = w.b;
  const Id lane = it.operands[1];
  if (w.divergence.is_group_uniform(lane))
    return {b.CreateExtractElement(warp, b.CreateAnd(w.scalar(lane), ir::warp_size - 1))};

  const Lanes sources =
      w.each_part([&](unsigned part) { return b.CreateAnd(w.vector(lane, part), ir::warp_size - 1); });
  if (llvm::all_of(sources, [](const Value* part) { return llvm::isa<llvm::Constant>(part); })) {
    return w.each_part([&](unsigned part) {
      return b.CreateShuffleVector(warp, llvm::PoisonValue::get(warp->getType()), sources[part]);
    });
  }
  b.CreateAlignedStore(warp, frame.temporary(0), llvm::Align(1));
  return w.each_part([&](unsigned part) {
    Value* addresses = b.CreateGEP(w.arithmetic.type(it.type), frame.temporary(0), sources[part]);
    return b.CreateMaskedGather(w.arithmetic.type(it.type, w.grouping.lanes), addresses, llvm::Align(1));
  });
}

}  // namespace

Lanes write_cpu_warp(GroupWriter& w, CpuFrame& frame, Id operation) {
  Builder& b = w.b;
  const ir::Instruction& it = w.kernel[operation];
  const ir::Type type = w.kernel[it.operands[0]].type;
  const Lanes mask = w.mask(operation);
  const bool combines = it.op == Op::warp_reduce || it.op == Op::warp_scan;
  Value* absent = w.arithmetic.constant(type, combines ? ir::identity_of(it.combine, type) : 0, w.grouping.lanes);
  const Lanes present = w.each_part([&](unsigned part) {
    return b.CreateSelect(w.arithmetic.to_bits(mask[part]), w.vector(it.operands[0], part), absent);
  });
  if (it.op == Op::ballot) return {b.CreateTrunc(w.pack(present), b.getInt32Ty())};

  Value* warp = llvm::concatenateVectors(b, present);
  if (it.op == Op::shuffle) return shuffle(w, frame, it, warp);
  return it.op == Op::warp_reduce ? Lanes{reduce(w, it, warp)} : split(w, scan(w, it, warp));
}

}  // namespace anydev::codegen
