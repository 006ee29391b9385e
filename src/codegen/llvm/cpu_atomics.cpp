#include "codegen/llvm/cpu_atomics.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <set>

#include "codegen/llvm/atomic.hpp"
#include "codegen/llvm/cpu_warp.hpp"
#include "ir/evaluate.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::Value;

constexpr std::uint64_t tally_bytes = 64 << 10;
constexpr std::size_t most_tallies = 4;
/// A guess at the turns of a loop.
constexpr std::uint64_t turns = 16;

}  // namespace

Value* update_element(AccessSite& s, Value* address, llvm::ArrayRef<Value*> operands, bool locked) {
  if (locked) return write_atomic(s.b, s.it, address, operands);
  Value* old = s.load(s.w.arithmetic.type(s.type), address);
  Value* updated = operands[0];
  if (s.it.op == Op::atomic) updated = s.w.arithmetic.combine(s.it.combine, s.type, old, updated);
  if (s.it.op == Op::compare_exchange) updated = s.b.CreateSelect(s.b.CreateICmpEQ(old, operands[1]), updated, old);
  s.store(updated, address);
  return old;
}

CpuAtomics::CpuAtomics(GroupWriter& writer, CpuFrame& frame)
    : w_(writer), frame_(frame), uses_(writer.kernel.count_uses()) {
  const ir::Kernel& kernel = w_.kernel;
  std::set<std::uint32_t> unfit;
  int loops = 0;
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    loops += it.op == Op::repeat ? 1 : it.op == Op::end && kernel[it.link].op == Op::repeat ? -1 : 0;
    if (it.op != Op::atomic || !frame_.is_only_used_by(it.memory, Op::atomic)) continue;
    Tally& tally = tallies_.try_emplace(it.memory, Tally{id}).first->second;
    tally.in_a_loop |= loops > 0;
    if (!can_regroup(id) || uses_[id] != 0 || it.combine != kernel[tally.atomic].combine ||
        kernel.memories[it.memory].element_size != ir::byte_size(it.type))
      unfit.insert(it.memory);
  }
  std::size_t kept = 0;
  std::erase_if(tallies_, [&](const auto& tally) { return unfit.contains(tally.first) || ++kept > most_tallies; });
}

bool CpuAtomics::can_regroup(Id atomic) const {
  const ir::Instruction& it = w_.kernel[atomic];
  return it.op == Op::atomic &&
         (!ir::is_float(it.type) || (uses_[atomic] == 0 && w_.kernel.options.floats != FloatMode::strict));
}

void CpuAtomics::try_together(AccessSite& s, bool mostly_equal) {
  if (!mostly_equal || !can_regroup(s.id)) return;
  Builder& b = s.b;
  Value* at = b.CreateExtractElement(w_.vector(s.index, 0), std::uint64_t{0});
  Value* holds = s.run_fits(at, 0, 1);
  if (!w_.divergence.is_group_uniform(s.index)) {
    holds = b.CreateAnd(holds, s.no_active_lane([&](Value* own, unsigned) {
      return b.CreateICmpNE(own, b.CreateVectorSplat(s.lanes, at));
    }));
  }
  s.attempt(holds, true, [&] {
    const unsigned width = w_.grouping.width;
    const auto identity = [&](unsigned lanes) {
      return w_.arithmetic.constant(s.type, ir::identity_of(s.it.combine, s.type), lanes);
    };
    Value* values = joined_lanes(w_, s.id, s.it.operands[1], identity(s.lanes));
    const auto apply = [&](Value* total) {
      return update_element(s, s.element(s.widen(at)), total, s.memory.space == ir::Space::buffer);
    };
    if (uses_[s.id] == 0) {
      Value* total = reduce_lanes(w_, s.it, values);
      llvm::BasicBlock* done = w_.new_block();
      if (const Tally* tally = tally_of(s.it.memory)) {
        llvm::BasicBlock* closed = w_.new_block();
        w_.jump_if(b.CreateNot(tally->is_open), closed);
        update_element(s, b.CreateGEP(total->getType(), tally->table, s.widen(at)), total, false);
        b.CreateBr(done);
        b.SetInsertPoint(closed);
      }
      apply(total);
      w_.start_block(done);
      return Lanes(w_.grouping.parts(), identity(s.lanes));
    }
    Value* through = scan_lanes(w_, s.it, values);
    Value* old = b.CreateVectorSplat(width, apply(b.CreateExtractElement(through, width - 1)));
    Value* before = b.CreateShuffleVector(identity(width), through, llvm::createSequentialMask(width - 1, width, 0));
    return split_lanes(w_, w_.arithmetic.combine(s.it.combine, s.type, old, before));
  });
}

const CpuAtomics::Tally* CpuAtomics::tally_of(std::uint32_t memory) const {
  const auto found = tallies_.find(memory);
  return found != tallies_.end() ? &found->second : nullptr;
}

void CpuAtomics::for_each_entry(std::uint32_t memory, llvm::function_ref<void(Value*, Value*)> body) {
  Builder& b = w_.b;
  const Tally& tally = tallies_.at(memory);
  llvm::BasicBlock* after = w_.new_block();
  w_.jump_if(b.CreateNot(tally.is_open), after);
  w_.count_up(b.getInt64(0), frame_.length(memory), [&](Value* at) {
    body(at, b.CreateGEP(w_.arithmetic.type(w_.kernel[tally.atomic].type), tally.table, at));
  });
  w_.start_block(after);
}

void CpuAtomics::open_tallies(Value* blocks) {
  Builder& b = w_.b;
  for (auto& [memory, tally] : tallies_) {
    const ir::Instruction& it = w_.kernel[tally.atomic];
    // It pays if elements are updated twice or more.
    Value* updates = b.CreateMul(blocks, b.getInt64(w_.kernel.block_size() * (tally.in_a_loop ? turns : 1)));
    Value* most = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, b.CreateLShr(updates, 1),
                                          b.getInt64(tally_bytes / w_.kernel.memories[memory].element_size));
    tally.is_open = b.CreateICmpULT(b.CreateSub(frame_.length(memory), b.getInt64(1)), most);
    tally.is_open = b.CreateAnd(tally.is_open, frame_.is_apart_from_all(memory));
    tally.table = frame_.scratch_at(frame_.reserve(tally_bytes));
    for_each_entry(memory, [&](Value*, Value* entry) {
      b.CreateStore(w_.arithmetic.constant(it.type, ir::identity_of(it.combine, it.type)), entry);
    });
  }
}

void CpuAtomics::close_tallies() {
  Builder& b = w_.b;
  for (const auto& tally : tallies_) {
    const std::uint32_t memory = tally.first;
    const ir::Instruction& it = w_.kernel[tally.second.atomic];
    for_each_entry(memory, [&](Value* at, Value* entry) {
      llvm::BasicBlock* next = w_.new_block();
      Value* bits = b.CreateLoad(b.getIntNTy(ir::bit_width(it.type)), entry);
      w_.jump_if(b.CreateICmpEQ(bits, llvm::ConstantInt::get(bits->getType(), ir::identity_of(it.combine, it.type))),
                 next);
      Value* total = b.CreateBitCast(bits, w_.arithmetic.type(it.type));
      write_atomic(b, it, b.CreateGEP(total->getType(), frame_.address(memory), at), total);
      w_.start_block(next);
    });
  }
}

}  // namespace anydev::codegen
