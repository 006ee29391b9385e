#include "codegen/llvm/cpu_site.hpp"

#include <llvm/IR/MDBuilder.h>

#include <cstdlib>

namespace anydev::codegen {

using llvm::BasicBlock;
using llvm::Value;

AccessSite::AccessSite(GroupWriter& writer, CpuFrame& memories, ir::Id access, Spread guessed)
    : w(writer),
      b(writer.b),
      frame(memories),
      id(access),
      it(writer.kernel[id]),
      memory(writer.kernel.memories[it.memory]),
      index(it.operands[0]),
      index_type(writer.kernel[index].type),
      spread(guessed),
      type(writer.kernel.accessed_type(it)),
      size(ir::byte_size(type)),
      lanes(writer.grouping.lanes),
      partial(writer.divergence.is_partial(id)),
      checked(writer.kernel.options.checked && !writer.is_in_range(id)),
      is_local(memory.space == ir::Space::local),
      base(b.CreatePtrAdd(frame.address(it.memory), b.getInt64(it.immediate))),
      length(frame.length(it.memory)),
      site(b.getInt64(it.site + 1)),
      done_(writer.new_block()) {}

void AccessSite::attempt(Value* condition, bool likely, llvm::function_ref<Lanes()> way) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    if (known->isOne()) finish(way());
    return;
  }
  BasicBlock* taken = w.new_block();
  BasicBlock* next = w.new_block();
  b.CreateCondBr(condition, taken, next,
                 likely ? llvm::MDBuilder(b.getContext()).createLikelyBranchWeights() : nullptr);
  b.SetInsertPoint(taken);
  finish_before(next, way());
}

void AccessSite::finish_before(BasicBlock* next, const Lanes& result) {
  finish(result);
  b.SetInsertPoint(next);
  settled_ = false;
}

void AccessSite::finish(const Lanes& result) {
  results_.emplace_back(b.GetInsertBlock(), result);
  b.CreateBr(done_);
  settled_ = true;
}

Lanes AccessSite::merge() {
  b.SetInsertPoint(done_);
  Lanes merged = results_[0].second;
  for (std::size_t i = 0; results_.size() > 1 && i < merged.size(); ++i) {
    llvm::PHINode* phi = b.CreatePHI(merged[i]->getType(), static_cast<unsigned>(results_.size()));
    for (const auto& [block, result] : results_) phi->addIncoming(result[i], block);
    merged[i] = phi;
  }
  return merged;
}

Value* AccessSite::element(Value* at, Value* lane) {
  if (is_local) at = b.CreateAdd(b.CreateMul(at, b.getInt64(w.grouping.width)), lane);
  return b.CreateGEP(llvm::ArrayType::get(b.getInt8Ty(), memory.element_size), base, at);
}

Value* AccessSite::load(llvm::Type* loaded, Value* address) {
  return b.CreateAlignedLoad(loaded, address, llvm::Align(1));
}

void AccessSite::store(Value* value, Value* address) { b.CreateAlignedStore(value, address, llvm::Align(1)); }

Value* AccessSite::lane_of(unsigned temporary, ir::Type held, Value* lane) {
  return b.CreateGEP(w.arithmetic.type(held), frame.temporary(temporary), lane);
}

void AccessSite::set_aside(unsigned temporary, ir::Id value) {
  for (unsigned part = 0; part < w.grouping.parts(); ++part)
    store(w.vector(value, part), lane_of(temporary, w.kernel[value].type, b.getInt64(std::uint64_t{part} * lanes)));
}

Value* AccessSite::load_each_lane(llvm::function_ref<Value*(unsigned)> address_of) {
  Value* part = llvm::PoisonValue::get(vector_type());
  for (unsigned lane = 0; lane < lanes; ++lane)
    part = b.CreateInsertElement(part, load(w.arithmetic.type(type), address_of(lane)), lane);
  return part;
}

Value* AccessSite::reach(std::uint64_t largest, std::uint64_t extent) {
  Value* cut = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, length, b.getInt64(largest));
  return b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, cut, b.getInt64(extent));
}

Value* AccessSite::shifted(Value* at, std::int64_t shift) {
  return b.CreateAdd(at, llvm::ConstantInt::getSigned(at->getType(), shift));
}

Value* AccessSite::run_fits(Value* first, std::int64_t stride, unsigned count) {
  const std::int64_t extent = std::abs(stride) * (count - 1);
  return b.CreateICmpULT(widen(shifted(first, stride < 0 ? -extent : 0)),
                         reach(ir::largest(index_type), static_cast<std::uint64_t>(extent)));
}

Value* AccessSite::index_fits(std::int64_t stride) {
  const unsigned run = w.run_length(index);
  Value* fits = b.getTrue();
  if (!checked && (!partial || w.divergence.is_group_uniform(index))) return fits;
  for (unsigned lane = 0; lane < w.grouping.width; lane += run)
    fits = b.CreateAnd(fits, run_fits(w.scalar(index, lane), stride, run));
  return fits;
}

Value* AccessSite::all_active() {
  return partial ? b.CreateNot(w.any({b.CreateNot(b.CreateAnd(w.mask(id)))})) : b.getTrue();
}

Value* AccessSite::no_active_lane(llvm::function_ref<Value*(Value*, unsigned)> test) {
  return b.CreateNot(w.any_active(id, [&](unsigned part) { return test(w.vector(index, part), part); }));
}

Value* AccessSite::lanes_fit(std::int64_t shift, std::uint64_t count) {
  // Indices are cut to 32 bits, which fill a vector and are cheaper to take apart.
  Value* bound = b.CreateVectorSplat(lanes, b.CreateTrunc(reach(INT32_MAX, count - 1), w.arithmetic.type(index_type)));
  return no_active_lane([&](Value* at, unsigned) { return b.CreateICmpUGE(shifted(at, shift), bound); });
}

void AccessSite::list_indices(std::int64_t shift) {
  const Lanes mask = w.mask(id);
  llvm::Type* words = w.arithmetic.type(ir::Type::u32, lanes);
  for (unsigned part = 0; part < mask.size(); ++part) {
    // Some lane is in range, so element 0 is there for those that are masked off.
    Value* at =
        b.CreateSelect(w.arithmetic.to_bits(mask[part]), b.CreateTrunc(shifted(w.vector(index, part), shift), words),
                       llvm::Constant::getNullValue(words));
    // Volatile, or LLVM would pick the lanes out of the register, which is slower than loading them.
    b.CreateAlignedStore(at, lane_of(0, ir::Type::u32, b.getInt64(std::uint64_t{part} * lanes)), llvm::Align(1), true);
  }
}

Value* AccessSite::listed_element(Value* lane) {
  return element(widen(load(b.getInt32Ty(), lane_of(0, ir::Type::u32, lane))), lane);
}

}  // namespace anydev::codegen
