#include "codegen/llvm/cpu_each_lane.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "codegen/llvm/cpu_atomics.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// The temporary for results. Those before it are for operands.
constexpr unsigned results = 3;

void access_lane(AccessSite& s, const Lanes& operands, Value* lane, Value* result, bool locked) {
  Value* index = s.w.vouched_index(s.id);
  if (index == nullptr) index = s.b.CreateIntCast(operands[0], s.b.getInt64Ty(), ir::is_signed(s.index_type));
  BasicBlock* next = s.w.new_block();
  if (s.checked) {
    BasicBlock* fine = s.w.new_block();
    BasicBlock* fault = s.w.new_block();
    s.b.CreateCondBr(s.b.CreateICmpULT(index, s.length), fine, fault,
                     llvm::MDBuilder(s.b.getContext()).createLikelyBranchWeights());
    s.b.SetInsertPoint(fault);
    s.frame.record_fault(s.site, index);
    if (s.it.op != Op::store) s.store(s.w.arithmetic.constant(s.type, 0), result);
    s.b.CreateBr(next);
    s.b.SetInsertPoint(fine);
  }
  Value* address = s.element(index, lane);
  if (s.it.op == Op::store) {
    s.store(operands[1], address);
  } else {
    s.store(s.it.op == Op::load ? s.load(s.w.arithmetic.type(s.type), address)
                                : update_element(s, address, llvm::ArrayRef(operands).drop_front(), locked),
            result);
  }
  s.w.start_block(next);
}

Lanes access_alone(AccessSite& s, bool locked) {
  Lanes operands;
  for (const Id operand : s.it.operands) operands.push_back(s.w.scalar(operand));
  Value* result = s.w.new_variable(s.w.arithmetic.type(s.type));
  access_lane(s, operands, s.b.getInt64(0), result, locked);
  return {s.load(s.w.arithmetic.type(s.type), result)};
}

/// Its parameters are the scratch, the site's base, length and number, the mask, and the operands that lanes share.
void write_loop(AccessSite s, llvm::Function& function, bool locked) {
  const Builder::InsertPointGuard guard(s.b);
  s.b.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
  llvm::Argument* parameter = function.arg_begin();
  Value* callers_scratch = std::exchange(s.frame.scratch, parameter++);
  s.base = parameter++;
  s.length = parameter++;
  s.site = parameter++;
  Value* mask = parameter++;
  Lanes shared;
  for (const Id operand : s.it.operands)
    shared.push_back(s.w.divergence.is_group_uniform(operand) ? parameter++ : nullptr);
  const auto operand_of = [&](unsigned i, Value* lane) {
    const ir::Type type = s.w.kernel[s.it.operands[i]].type;
    return shared[i] != nullptr ? shared[i] : s.load(s.w.arithmetic.type(type), s.lane_of(i, type, lane));
  };

  // A locked instruction holds up all later ones, so their lines would come one at a time.
  if (locked && s.it.op > Op::store && shared[0] == nullptr) {
    s.w.for_each_lane(
        mask, [&](Value* lane) { s.frame.prefetch(s.element(s.widen(operand_of(0, lane))), Prefetch::to_write); });
  }
  s.w.for_each_lane(mask, [&](Value* lane) {
    Lanes operands;
    for (unsigned i = 0; i < s.it.operands.size(); ++i) operands.push_back(operand_of(i, lane));
    access_lane(s, operands, lane, s.lane_of(results, s.type, lane), locked);
  });
  s.b.CreateRetVoid();
  s.frame.scratch = callers_scratch;
}

}  // namespace

Lanes EachLane::write(AccessSite& s, bool locked) {
  if (s.lanes == 1) return access_alone(s, locked);
  std::vector<std::uint64_t> kind;
  const auto note = [&](auto... facts) { (kind.push_back(static_cast<std::uint64_t>(facts)), ...); };
  note(s.it.op, s.it.combine, s.type, s.memory.element_size, s.is_local, s.checked, locked);
  std::vector<Value*> arguments{s.frame.scratch, s.base, s.length, s.site, s.w.pack(s.w.mask(s.id))};
  for (unsigned i = 0; i < s.it.operands.size(); ++i) {
    const Id operand = s.it.operands[i];
    const bool shared = s.w.divergence.is_group_uniform(operand);
    note(s.w.kernel[operand].type, shared);
    shared ? arguments.push_back(s.w.scalar(operand)) : s.set_aside(i, operand);
  }

  llvm::Function*& loop = loops_[kind];
  if (loop == nullptr) {
    const auto types = llvm::map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    llvm::Function& caller = *s.b.GetInsertBlock()->getParent();
    loop = llvm::Function::Create(llvm::FunctionType::get(s.b.getVoidTy(), types, false),
                                  llvm::Function::InternalLinkage, "each_lane", caller.getParent());
    loop->addFnAttrs({caller.getContext(), caller.getAttributes().getFnAttrs()});
    // If its callers turned out dead, LLVM (seen in 19) would generate half of it, and crash on Arm.
    llvm::appendToCompilerUsed(*caller.getParent(), loop);
    write_loop(s, *loop, locked);
  }
  s.b.CreateCall(loop, arguments);
  if (s.it.op == Op::store) return {};
  return s.w.each_part([&](unsigned part) {
    return s.load(s.vector_type(), s.lane_of(results, s.type, s.b.getInt64(std::uint64_t{part} * s.lanes)));
  });
}

}  // namespace anydev::codegen
