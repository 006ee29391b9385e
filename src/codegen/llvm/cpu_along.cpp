#include "codegen/llvm/cpu_along.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <ranges>

#include "ir/evaluate.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// Vectors of a loop's values, each worked out when it is first needed.
class Turn {
 public:
  using Outside = llvm::function_ref<Value*(Id)>;

  Turn(GroupWriter& writer, const RowLoop& loop, Outside outside) : w_(writer), loop_(loop), outside_(outside) {}

  Value* value(Id id) {
    if (known.contains(id)) return known.at(id);
    const ir::Instruction& it = w_.kernel[id];
    if (it.op == Op::constant) return w_.arithmetic.constant(it.type, it.immediate, w_.grouping.lanes);
    if (id < loop_.repeat || ir::is_leaf(it.op)) return known[id] = outside_(id);
    Lanes operands;
    for (const Id operand : it.operands) operands.push_back(value(operand));
    return known[id] = w_.arithmetic.apply(it, w_.kernel[it.operands[0]].type, operands);
  }

  /// Goes through both sides of each branch, and calls `access` with the lanes that get to each load and store.
  void run(Value* active, llvm::function_ref<Value*(Id, Value* active)> access) {
    std::map<Id, Value*> arrived;
    for (Id id = loop_.repeat + 1; id < loop_.leave; ++id) {
      const ir::Instruction& it = w_.kernel[id];
      if (ir::is_access(it.op)) known[id] = access(id, active);
      if (it.op == Op::scope) arrived[id] = llvm::Constant::getNullValue(active->getType());
      if (it.op == Op::end) active = arrived.at(it.link);
      if (it.op != Op::leave) continue;
      Value* leaving = w_.b.CreateAnd(active, w_.arithmetic.to_bits(value(it.operands[0])));
      hand_on(it, leaving);
      arrived.at(it.link) = w_.b.CreateOr(arrived.at(it.link), leaving);
      active = w_.b.CreateXor(active, leaving);
    }
  }

  /// The loop's own phis have to be put here.
  std::map<Id, Value*> known;

 private:
  void hand_on(const ir::Instruction& leave, Value* leaving) {
    for (const Id phi : w_.regions.phis(leave.link)) {
      Value* given = value(w_.kernel[phi].operands[leave.immediate]);
      known[phi] = known.contains(phi) ? w_.b.CreateSelect(leaving, given, known.at(phi)) : given;
    }
  }

  GroupWriter& w_;
  const RowLoop& loop_;
  Outside outside_;
};

class RowWriter {
 public:
  RowWriter(GroupWriter& writer, CpuFrame& frame, const RowLoop& loop)
      : w_(writer), b_(writer.b), kernel_(writer.kernel), frame_(frame), loop_(loop), lanes_(writer.grouping.lanes) {}

  std::map<Id, Lanes> write(BasicBlock* otherwise) {
    const Lanes turns = w_.each_part([&](unsigned part) { return widen(w_.turns_left(loop_, loop_.first, part)); });
    w_.jump_if(b_.CreateNot(are_worth_it(turns)), otherwise);
    w_.jump_if(b_.CreateNot(set_starts_aside(turns)), otherwise);
    const PerThread counts = set_aside(turns);
    for (const Id total : loop_.totals)
      totals_[total] = {set_aside(vectors_of(kernel_[total].operands[0])), w_.new_variable(vector_type(total))};

    Value* active = w_.pack(w_.mask(loop_.repeat));
    before_threads_ = b_.GetInsertBlock();
    w_.for_each_lane(active, [&](Value* lane) {
      lane_ = lane;
      write_thread(own(counts));
    });

    std::map<Id, Lanes> results;
    for (const auto& [total, kept] : totals_) {
      results[kernel_[total].operands[1]] = w_.each_part([&](unsigned part) {
        return b_.CreateAlignedLoad(vector_type(total), place(kept.values, b_.getInt64(std::uint64_t{part} * lanes_)),
                                    any_alignment);
      });
    }
    return results;
  }

 private:
  /// In the scratch, with a value for each thread of the group.
  struct PerThread {
    std::uint64_t offset;
    llvm::Type* type;
  };
  struct Total {
    PerThread values;
    /// A variable, with a part of one thread's total in each lane.
    Value* parts;
  };

  static constexpr llvm::Align any_alignment{};

  llvm::Type* vector_type(Id id) const { return w_.arithmetic.type(kernel_[id].type, lanes_); }
  Value* splat(Value* value) { return b_.CreateVectorSplat(lanes_, value); }
  Value* widen(Value* vector) { return b_.CreateZExt(vector, w_.arithmetic.type(ir::Type::u64, lanes_)); }
  Lanes vectors_of(Id id) {
    return w_.each_part([&](unsigned part) { return w_.vector(id, part); });
  }

  Value* place(PerThread values, Value* lane) {
    return b_.CreateGEP(values.type, frame_.scratch_at(values.offset), lane);
  }
  Value* own(PerThread values) { return b_.CreateLoad(values.type, place(values, lane_)); }

  PerThread set_aside(const Lanes& vectors) {
    llvm::Type* type = vectors[0]->getType()->getScalarType();
    const PerThread values{frame_.reserve(std::uint64_t{w_.grouping.width} * type->getScalarSizeInBits() / 8), type};
    for (unsigned part = 0; part < vectors.size(); ++part)
      b_.CreateAlignedStore(vectors[part], place(values, b_.getInt64(std::uint64_t{part} * lanes_)), any_alignment);
    return values;
  }

  Value* are_worth_it(const Lanes& turns) {
    // Without this way a store is a scatter, while loads have their windows.
    Value* enough = splat(b_.getInt64(loop_.has_stores(kernel_) ? std::max(lanes_ / 2, 4U) : 4 * lanes_));
    Value* worth = w_.any_active(loop_.repeat, [&](unsigned part) { return b_.CreateICmpUGE(turns[part], enough); });
    for (const auto& [buffers, may_be_one] : loop_.apart) {
      Value* are_one = b_.CreateICmpEQ(frame_.address(buffers.first), frame_.address(buffers.second));
      Value* are_apart = frame_.are_apart(buffers.first, buffers.second);
      worth = b_.CreateAnd(worth, may_be_one && loop_.is_whole ? b_.CreateOr(are_apart, are_one) : are_apart);
    }
    return worth;
  }

  /// Gives whether every row is in range, and starts where it has to.
  Value* set_starts_aside(const Lanes& turns) {
    std::map<Id, Lanes> starts;
    for (unsigned part = 0; part < turns.size(); ++part) {
      const auto outside = [&](Id id) { return w_.vector(id, part); };
      Turn first_turn(w_, loop_, outside);
      for (const Id phi : w_.regions.phis(loop_.repeat)) first_turn.known[phi] = outside(kernel_[phi].operands[0]);
      for (const Id access : loop_.accesses | std::views::keys) {
        const Id index = kernel_[access].operands[0];
        starts[index].resize(turns.size());
        starts[index][part] = first_turn.value(index);
      }
    }
    for (const auto& [index, start] : starts) starts_[index] = set_aside(start);
    return b_.CreateNot(w_.any_active(loop_.repeat, [&](unsigned part) {
      const auto start = [&](Id index) { return widen(starts.at(index)[part]); };
      Value* unfit = b_.CreateIsNull(turns[part]);
      for (const auto& [access, step] : loop_.accesses) {
        const Id index = kernel_[access].operands[0];
        // A negative index is too large here, and so is one that would wrap.
        Value* reach = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, frame_.length(kernel_[access].memory),
                                                b_.getInt64(ir::largest(kernel_[index].type)));
        Value* room = b_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, splat(reach), start(index));
        unfit = b_.CreateOr(unfit, b_.CreateIsNull(room));
        if (step < 0) room = b_.CreateAdd(start(index), splat(b_.getInt64(1)));
        if (step != 0) unfit = b_.CreateOr(unfit, b_.CreateICmpULT(room, turns[part]));
      }
      for (const auto& [first, second] : loop_.equal)
        unfit = b_.CreateOr(unfit, b_.CreateICmpNE(start(first), start(second)));
      return unfit;
    }));
  }

  /// A value from before the loop, as the running thread has it, in every lane.
  Value* from_before(Id id) {
    if (w_.divergence.is_group_uniform(id)) return w_.vector(id, 0);
    const bool is_bool = kernel_[id].type == ir::Type::boolean;
    if (!inputs_.contains(id)) {
      const Builder::InsertPointGuard guard(b_);
      b_.SetInsertPoint(before_threads_->getTerminator());
      Lanes vectors = vectors_of(id);
      for (Value*& vector : vectors) {
        if (is_bool) vector = b_.CreateSExt(vector, w_.arithmetic.type(ir::Type::i32, lanes_));
      }
      inputs_[id] = set_aside(vectors);
    }
    Value* spread = splat(own(inputs_.at(id)));
    return is_bool ? w_.arithmetic.from_bits(b_.CreateIsNotNull(spread)) : spread;
  }

  void write_thread(Value* turns) {
    std::map<Id, Value*> starts;
    for (const Id access : loop_.accesses | std::views::keys) {
      const ir::Instruction& it = kernel_[access];
      starts[access] = element(it, b_.CreatePtrAdd(frame_.address(it.memory), b_.getInt64(it.immediate)),
                               b_.CreateZExt(own(starts_.at(it.operands[0])), b_.getInt64Ty()));
    }
    for (const auto& [total, kept] : totals_) {
      const ir::Instruction& next = kernel_[kernel_[total].operands[1]];
      b_.CreateStore(w_.arithmetic.constant(next.type, ir::identity_of(next.op, next.type), lanes_), kept.parts);
    }

    Value* full_vectors = b_.CreateUDiv(turns, b_.getInt64(lanes_));
    Value* left = b_.CreateTrunc(b_.CreateURem(turns, b_.getInt64(lanes_)), b_.getInt32Ty());
    BasicBlock* last = w_.new_block();
    w_.jump_if(b_.CreateIsNull(full_vectors), last);
    w_.count_up(b_.getInt64(0), full_vectors, [&](Value* number) { write_turns(starts, number, splat(b_.getTrue())); });
    w_.start_block(last);
    BasicBlock* done = w_.new_block();
    w_.jump_if(b_.CreateIsNull(left), done);
    write_turns(starts, full_vectors, b_.CreateICmpULT(w_.ramp(ir::Type::u32, 1), splat(left)));
    w_.start_block(done);

    for (const auto& [total, kept] : totals_) finish_total(total, kept);
  }

  Value* element(const ir::Instruction& access, Value* start, Value* index) {
    return b_.CreateGEP(llvm::ArrayType::get(b_.getInt8Ty(), kernel_.memories[access.memory].element_size), start,
                        index);
  }

  /// The thread's vector of turns with that number. Only those in the mask are made.
  void write_turns(const std::map<Id, Value*>& starts, Value* number, Value* mask) {
    Value* passed = b_.CreateMul(number, b_.getInt64(lanes_));
    const ir::Type counted_in = kernel_[loop_.counter].type;
    Value* counter = b_.CreateAdd(b_.CreateAdd(from_before(loop_.first), w_.ramp(counted_in, 1)),
                                  splat(b_.CreateTrunc(passed, w_.arithmetic.type(counted_in))));
    const auto outside = [&](Id id) { return from_before(id); };
    Turn turn(w_, loop_, outside);
    // A branch may hand on what the loop carries in step, but no store needs it.
    for (const Id phi : w_.regions.phis(loop_.repeat)) turn.known[phi] = llvm::Constant::getNullValue(vector_type(phi));
    turn.known[loop_.counter] = counter;

    turn.run(mask, [&](Id access, Value* active) -> Value* {
      const ir::Instruction& it = kernel_[access];
      const int step = loop_.accesses.at(access);
      if (step == 0) return splat(b_.CreateAlignedLoad(w_.arithmetic.type(it.type), starts.at(access), any_alignment));
      const auto in_order = [&](Value* vector) { return step > 0 ? vector : b_.CreateVectorReverse(vector); };
      Value* at = element(it, starts.at(access),
                          step > 0 ? passed : b_.CreateNeg(b_.CreateAdd(passed, b_.getInt64(lanes_ - 1))));
      if (it.op == Op::store)
        return b_.CreateMaskedStore(in_order(turn.value(it.operands[1])), at, any_alignment, in_order(active));
      // The whole row is in range, so a load needs no branch's mask.
      return in_order(b_.CreateMaskedLoad(vector_type(access), at, any_alignment, in_order(mask),
                                          llvm::Constant::getNullValue(vector_type(access))));
    });
    for (const auto& [total, kept] : totals_) {
      Value* earlier = turn.known[total] = b_.CreateLoad(vector_type(total), kept.parts);
      b_.CreateStore(b_.CreateSelect(mask, turn.value(kernel_[total].operands[1]), earlier), kept.parts);
    }
  }

  void finish_total(Id total, const Total& kept) {
    const ir::Instruction& next = kernel_[kernel_[total].operands[1]];
    Value* parts = b_.CreateLoad(vector_type(total), kept.parts);
    for (unsigned half = lanes_ / 2; half > 0; half /= 2) {
      Value* upper = b_.CreateShuffleVector(parts, llvm::createSequentialMask(half, half, lanes_ - half));
      parts = w_.arithmetic.combine(next.op, next.type, parts, upper);
    }
    b_.CreateStore(
        w_.arithmetic.combine(next.op, next.type, own(kept.values), b_.CreateExtractElement(parts, std::uint64_t{0})),
        place(kept.values, lane_));
  }

  GroupWriter& w_;
  Builder& b_;
  const ir::Kernel& kernel_;
  CpuFrame& frame_;
  const RowLoop& loop_;
  const unsigned lanes_;
  BasicBlock* before_threads_ = nullptr;
  /// The running thread's.
  Value* lane_ = nullptr;
  /// Each index, in the first turn.
  std::map<Id, PerThread> starts_;
  std::map<Id, PerThread> inputs_;
  std::map<Id, Total> totals_;
};

}  // namespace

std::map<Id, Lanes> write_along_rows(GroupWriter& writer, CpuFrame& frame, const RowLoop& loop, BasicBlock* otherwise) {
  return RowWriter(writer, frame, loop).write(otherwise);
}

}  // namespace anydev::codegen
