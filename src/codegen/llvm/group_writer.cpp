#include "codegen/llvm/group_writer.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace anydev::codegen {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

GroupWriter::GroupWriter(const ir::Kernel& ssa, Target machine, Grouping groups, llvm::Function& function)
    : kernel(ssa),
      target(machine),
      grouping(groups),
      regions(ssa),
      divergence(ssa, regions, groups),
      b(function.getContext(), llvm::InstSimplifyFolder(function.getParent()->getDataLayout())),
      arithmetic(b, machine, ssa.options.floats),
      values_(ssa.size()) {
  b.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
  mask_ = each_part([&](unsigned) { return new_variable(arithmetic.type(ir::Type::boolean, grouping.lanes)); });
}

unsigned GroupWriter::run_length(Id id) const {
  return std::clamp(divergence.shape(id).span, grouping.lanes, grouping.width);
}

llvm::Type* GroupWriter::held_type(Id id) const {
  return arithmetic.type(kernel[id].type, divergence.varies(id) ? grouping.lanes : 1);
}

Value* GroupWriter::scalar(Id id, unsigned lane) {
  Value* first = value(id)[lane / run_length(id)];
  const std::uint64_t offset = divergence.shape(id).stride * (lane % run_length(id)) & ir::all_ones(kernel[id].type);
  return offset == 0 ? first : b.CreateAdd(first, arithmetic.constant(kernel[id].type, offset));
}

Value* GroupWriter::vector(Id id, unsigned part) {
  if (divergence.varies(id)) return value(id)[part];
  const unsigned lane = part * grouping.lanes;
  const ir::Type type = kernel[id].type;
  Value* first = value(id)[lane / run_length(id)];
  if (type == ir::Type::boolean && target.machine == Machine::x86_64_v4) {
    // By a comparison, for the reason given in `unpack`.
    return arithmetic.to_bits(b.CreateVectorSplat(grouping.lanes, b.CreateSExt(first, b.getInt32Ty())));
  }
  if (type == ir::Type::boolean) {
    return b.CreateSelect(first, arithmetic.constant(type, 1, grouping.lanes),
                          arithmetic.constant(type, 0, grouping.lanes));
  }
  Value* spread = b.CreateVectorSplat(grouping.lanes, first);
  const std::uint64_t stride = divergence.shape(id).stride;
  return stride == 0 ? spread : b.CreateAdd(spread, ramp(type, stride, lane % run_length(id)));
}

llvm::Constant* GroupWriter::ramp(ir::Type type, std::uint64_t stride, unsigned first) {
  llvm::SmallVector<llvm::Constant*, 16> steps;
  for (unsigned lane = 0; lane < grouping.lanes; ++lane)
    steps.push_back(arithmetic.constant(type, stride * (first + lane) & ir::all_ones(type)));
  return llvm::ConstantVector::get(steps);
}

Value* GroupWriter::turns_left(const Counting& loop, Id from, unsigned part) {
  Value* first = vector(from, part);
  Value* end = vector(loop.end, part);
  Value* goes_on = ir::is_signed(kernel[from].type) ? b.CreateICmpSLT(first, end) : b.CreateICmpULT(first, end);
  return b.CreateSelect(goes_on, b.CreateSub(end, first), llvm::Constant::getNullValue(end->getType()));
}

Lanes GroupWriter::each_part(llvm::function_ref<Value*(unsigned)> make) const {
  Lanes lanes;
  for (unsigned part = 0; part < grouping.parts(); ++part) lanes.push_back(make(part));
  return lanes;
}

Lanes GroupWriter::load_masks(const Lanes& variables) {
  return each_part(
      [&](unsigned part) { return b.CreateLoad(arithmetic.type(ir::Type::boolean, grouping.lanes), variables[part]); });
}

Lanes GroupWriter::current_mask() { return load_masks(mask_); }

Lanes GroupWriter::mask(Id id) {
  if (divergence.is_partial(id)) return current_mask();
  return Lanes(grouping.parts(), arithmetic.constant(ir::Type::boolean, 1, grouping.lanes));
}

void GroupWriter::set_mask(const Lanes& lanes) {
  for (unsigned part = 0; part < grouping.parts(); ++part) b.CreateStore(lanes[part], mask_[part]);
}

Value* GroupWriter::any(const Lanes& lanes) {
  return b.CreateIsNotNull(b.CreateBitCast(arithmetic.to_bits(b.CreateOr(lanes)), b.getIntNTy(grouping.lanes)));
}

Value* GroupWriter::any_active(Id id, llvm::function_ref<Value*(unsigned)> test) {
  const Lanes active = mask(id);
  return any(each_part([&](unsigned part) { return b.CreateAnd(active[part], arithmetic.from_bits(test(part))); }));
}

Value* GroupWriter::pack(const Lanes& lanes) {
  return b.CreateOr(each_part([&](unsigned part) {
    Value* bits = b.CreateBitCast(arithmetic.to_bits(lanes[part]), b.getIntNTy(grouping.lanes));
    return b.CreateShl(b.CreateZExt(bits, b.getInt64Ty()), std::uint64_t{part} * grouping.lanes);
  }));
}

Lanes GroupWriter::unpack(Value* bits) {
  // Not a bit cast: LLVM (seen in 19) can loop for ever on logic between AVX-512 masks that were moved from scalar
  // registers.
  Value* lane_bits = b.CreateShl(arithmetic.constant(ir::Type::u32, 1, grouping.lanes), ramp(ir::Type::u32, 1));
  return each_part([&](unsigned part) {
    Value* own = b.CreateTrunc(b.CreateLShr(bits, std::uint64_t{part} * grouping.lanes), b.getInt32Ty());
    return arithmetic.from_bits(
        b.CreateICmpEQ(b.CreateAnd(b.CreateVectorSplat(grouping.lanes, own), lane_bits), lane_bits));
  });
}

BasicBlock* GroupWriter::new_block() { return BasicBlock::Create(b.getContext(), "", b.GetInsertBlock()->getParent()); }

BasicBlock* GroupWriter::start_block(BasicBlock* block) {
  if (block == nullptr) block = new_block();
  b.CreateBr(block);
  b.SetInsertPoint(block);
  return block;
}

void GroupWriter::count_up(Value* first, Value* last, llvm::function_ref<void(Value*)> body) {
  Value* counter = new_variable(b.getInt64Ty());
  b.CreateStore(first, counter);
  BasicBlock* top = start_block();
  Value* now = b.CreateLoad(b.getInt64Ty(), counter);
  body(now);
  Value* next = b.CreateAdd(now, b.getInt64(1), "", true, true);
  b.CreateStore(next, counter);
  jump_if(b.CreateICmpNE(next, last), top);
}

void GroupWriter::for_each_lane(Value* packed, llvm::function_ref<void(Value*)> body) {
  Value* pending = new_variable(b.getInt64Ty());
  b.CreateStore(packed, pending);
  BasicBlock* top = start_block();
  Value* bits = b.CreateLoad(b.getInt64Ty(), pending);
  body(b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, b.getTrue()));
  Value* rest = b.CreateAnd(bits, b.CreateSub(bits, b.getInt64(1)));
  b.CreateStore(rest, pending);
  jump_if(b.CreateIsNotNull(rest), top);
}

void GroupWriter::jump_if(Value* condition, BasicBlock* destination) {
  BasicBlock* next = new_block();
  b.CreateCondBr(condition, destination, next);
  b.SetInsertPoint(next);
}

void GroupWriter::jump(BasicBlock* destination) {
  b.CreateBr(destination);
  b.SetInsertPoint(new_block());
}

Value* GroupWriter::new_variable(llvm::Type* type) {
  BasicBlock& entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* GroupWriter::slot(Id id, unsigned run) {
  Value*& variable = slots_[{id, run}];
  if (variable == nullptr) variable = new_variable(held_type(id));
  return variable;
}

Lanes GroupWriter::load_slot(Id id) {
  Lanes lanes;
  for (unsigned run = 0; run < runs(id); ++run) lanes.push_back(b.CreateLoad(held_type(id), slot(id, run)));
  return lanes;
}

void GroupWriter::store_slot(Id id, const Lanes& lanes) {
  for (unsigned run = 0; run < lanes.size(); ++run) b.CreateStore(lanes[run], slot(id, run));
}

Lanes GroupWriter::held_as(Id phi, Id id) {
  Lanes lanes;
  for (unsigned run = 0; run < runs(phi); ++run)
    lanes.push_back(divergence.varies(phi) ? vector(id, run) : scalar(id, run * run_length(phi)));
  return lanes;
}

void GroupWriter::set_phis(llvm::ArrayRef<Id> phis, std::uint64_t way) {
  std::vector<Lanes> incoming;
  for (const Id phi : phis) incoming.push_back(held_as(phi, kernel[phi].operands[way]));
  for (std::size_t i = 0; i < phis.size(); ++i) store_slot(phis[i], incoming[i]);
}

Lanes GroupWriter::compute(Id id) {
  const ir::Instruction& it = kernel[id];
  if (it.op == Op::constant) return {arithmetic.constant(it.type, it.immediate)};
  if (it.op == Op::phi) return load_slot(id);
  if (!ir::is_arithmetic(it.op)) return write_for_machine(id);
  // Knowing this here makes a lane's number a constant, and with it most shuffles.
  if (divergence.shape(id).zeros >= ir::bit_width(it.type)) return Lanes(runs(id), arithmetic.constant(it.type, 0));

  ir::Instruction operation = it;
  if (keeps_unfused(id)) operation.immediate = 1;
  // Whatever the shape, a run's first value is the operation on the operands' values in that lane.
  Lanes lanes;
  for (unsigned run = 0; run < runs(id); ++run) {
    Lanes operands;
    for (const Id operand : it.operands)
      operands.push_back(divergence.varies(id) ? vector(operand, run) : scalar(operand, run * run_length(id)));
    lanes.push_back(arithmetic.apply(operation, kernel[it.operands[0]].type, operands));
  }
  return lanes;
}

void GroupWriter::write(Id begin, Id end, BasicBlock* drained) {
  for (Id id = begin; id < end; ++id) {
    before(id);
    switch (kernel[id].op) {
      case Op::scope: write_scope(id, drained); break;
      case Op::repeat: write_repeat(id, drained); break;
      case Op::leave: write_leave(id, drained); break;
      default: values_[id] = compute(id);
    }
    if (ir::opens_region(kernel[id].op)) id = regions.end(id);
  }
}

void GroupWriter::write_scope(Id scope, BasicBlock* drained) {
  const bool divergent = divergence.is_divergent(scope);
  const bool counts_arrivals = divergent && divergence.is_bypassed(scope);
  OpenScope& open = open_[scope] = {new_block(), {}};
  Lanes entering;
  if (divergent) {
    set_mask(entering = mask(scope));
    for (const Id phi : regions.phis(scope))
      store_slot(phi, Lanes(runs(phi), llvm::Constant::getNullValue(held_type(phi))));
  }
  if (counts_arrivals) {
    open.arrived = each_part([&](unsigned part) {
      Value* variable = new_variable(entering[part]->getType());
      b.CreateStore(llvm::Constant::getNullValue(entering[part]->getType()), variable);
      return variable;
    });
  }
  write(scope + 1, regions.end(scope), divergent ? open.after : drained);
  b.CreateUnreachable();

  b.SetInsertPoint(open.after);
  if (divergent) set_mask(counts_arrivals ? load_masks(open.arrived) : entering);
  if (counts_arrivals) jump_if(b.CreateNot(any(current_mask())), drained);
  open_.erase(scope);
}

void GroupWriter::write_repeat(Id repeat, BasicBlock* drained) {
  try_another_way(repeat, drained);
  const unsigned copies = copies_of_turn(repeat);
  // Vectors share one check among many threads, so only a thread alone gains from a second copy of its loop.
  const std::optional<CountedAccesses> counted =
      grouping.width == 1 ? find_counted_accesses(kernel, regions, repeat) : std::nullopt;
  if (counted) {
    Value* fits = b.CreateICmpULT(scalar(counted->first), scalar(counted->end));
    Value* end = b.CreateZExt(scalar(counted->end), b.getInt64Ty());
    // Then the first is not negative either.
    if (ir::is_signed(kernel[counted->end].type)) fits = b.CreateAnd(fits, b.CreateIsNotNeg(scalar(counted->end)));
    for (const Id access : counted->accesses)
      fits = b.CreateAnd(fits, b.CreateICmpULE(end, length_of(kernel[access].memory)));
    BasicBlock* checked = new_block();
    BasicBlock* unchecked = new_block();
    b.CreateCondBr(fits, unchecked, checked, llvm::MDBuilder(b.getContext()).createLikelyBranchWeights());
    b.SetInsertPoint(unchecked);
    write_turns(repeat, drained, copies, counted, true);
    b.CreateUnreachable();
    b.SetInsertPoint(checked);
  }
  write_turns(repeat, drained, counted ? 1 : copies, counted, false);
}

void GroupWriter::write_turns(Id repeat, BasicBlock* drained, unsigned copies,
                              const std::optional<CountedAccesses>& counted, bool vouched) {
  const std::vector<Id> phis = regions.phis(repeat);
  set_phis(phis, 0);
  before_loop(repeat, counted);
  if (target.machine == Machine::ptx) write_batches(repeat, drained);
  if (vouched && copies == 1 && target.machine != Machine::ptx) return write_turns_to_zero(repeat, drained, *counted);
  BasicBlock* top = start_block();
  Value* counter = vouched ? b.CreateZExt(load_slot(counted->counter)[0], b.getInt64Ty()) : nullptr;
  Value* left =
      vouched && copies > 1 ? b.CreateSub(b.CreateZExt(scalar(counted->end), b.getInt64Ty()), counter) : nullptr;
  for (unsigned copy = 0; copy < copies; ++copy) {
    if (vouched) {
      for (const Id access : counted->accesses) vouched_[access] = b.CreateAdd(counter, b.getInt64(copy));
    }
    const Id leave = regions.end(repeat) - 1;
    if (left != nullptr) {
      write(repeat + 1, leave, drained);
      // A comparison with a constant spares each copy its own counter.
      values_[kernel[leave].operands[0]] = {b.CreateICmpULE(left, b.getInt64(copy + 1))};
      write(leave, leave + 1, drained);
    } else {
      write(repeat + 1, leave + 1, drained);
    }
    set_phis(phis, 1);
  }
  vouched_.clear();
  jump(top);
}

void GroupWriter::write_turns_to_zero(Id repeat, BasicBlock* drained, const CountedAccesses& counted) {
  Value* end = b.CreateZExt(scalar(counted.end), b.getInt64Ty());
  Value* behind = new_variable(b.getInt64Ty());
  // The freeze and the overflow keep LLVM from going back to a counter that it compares with the end.
  b.CreateStore(b.CreateFreeze(b.CreateSub(b.CreateZExt(scalar(counted.first), b.getInt64Ty()), end)), behind);
  BasicBlock* top = start_block();
  Value* now = b.CreateLoad(b.getInt64Ty(), behind);
  for (const Id access : counted.accesses) vouched_[access] = b.CreateAdd(end, now);
  const Id leave = regions.end(repeat) - 1;
  write(repeat + 1, leave, drained);
  Value* next = b.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_with_overflow, now, b.getInt64(1));
  b.CreateStore(b.CreateExtractValue(next, 0), behind);
  values_[kernel[leave].operands[0]] = {b.CreateExtractValue(next, 1)};
  write(leave, leave + 1, drained);
  set_phis(regions.phis(repeat), 1);
  vouched_.clear();
  jump(top);
}

void GroupWriter::write_batches(Id repeat, BasicBlock* drained) {
  constexpr unsigned turns = 4;
  const std::optional<StridedLoop> loop = find_strided_loop(kernel, regions, repeat);
  if (!loop) return;
  const auto wide = [&](Id id) { return id == ir::no_id ? b.getInt64(0) : b.CreateZExt(scalar(id), b.getInt64Ty()); };
  // A negative number is too large here, so the sums neither wrap nor pass their arrays.
  Value* fits = b.CreateICmpULT(load_slot(loop->counter)[0], scalar(loop->end));
  for (const auto [access, offset] : loop->accesses) {
    Value* room = b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, length_of(kernel[access].memory),
                                          b.getInt64(ir::largest(kernel[loop->counter].type)));
    fits = b.CreateAnd(fits, b.CreateICmpULE(b.CreateAdd(wide(offset), wide(loop->end)), room));
  }
  BasicBlock* singly = new_block();
  jump_if(b.CreateNot(fits), singly);

  BasicBlock* top = start_block();
  Value* counter = load_slot(loop->counter)[0];
  Value* left = b.CreateSub(scalar(loop->end), counter);
  jump_if(b.CreateICmpULE(left, llvm::ConstantInt::get(left->getType(), (turns - 1) * loop->step)), singly);
  for (unsigned turn = 0; turn < turns; ++turn) {
    for (const auto [access, offset] : loop->accesses) {
      vouched_[access] =
          b.CreateAdd(b.CreateAdd(wide(offset), b.CreateZExt(counter, b.getInt64Ty())), b.getInt64(turn * loop->step));
    }
    write(repeat + 1, regions.end(repeat) - (turn + 1 < turns ? 1 : 0), drained);
    set_phis(regions.phis(repeat), 1);
  }
  vouched_.clear();
  b.CreateBr(top);
  b.SetInsertPoint(singly);
}

void GroupWriter::write_leave(Id leave, BasicBlock* drained) {
  const Id condition = kernel[leave].operands[0];
  if (!divergence.is_group_uniform(condition)) {
    const Lanes active = mask(leave);
    retire(leave, each_part([&](unsigned part) { return b.CreateAnd(active[part], vector(condition, part)); }));
    const Lanes staying =
        each_part([&](unsigned part) { return b.CreateAnd(active[part], b.CreateNot(vector(condition, part))); });
    set_mask(staying);
    return jump_if(b.CreateNot(any(staying)), drained);
  }

  BasicBlock* stay = new_block();
  if (kernel[condition].op != Op::constant) jump_if(b.CreateNot(scalar(condition)), stay);
  leave_together(leave, drained);
  b.SetInsertPoint(stay);
}

void GroupWriter::leave_together(Id leave, BasicBlock* drained) {
  const Id scope = kernel[leave].link;
  if (divergence.is_divergent(scope)) {
    retire(leave, mask(leave));
    b.CreateBr(drained);
  } else {
    set_phis(regions.phis(scope), kernel[leave].immediate);
    b.CreateBr(open_.at(scope).after);
  }
}

bool GroupWriter::is_first_arrival(Id leave) const {
  for (Id region = regions.parent(leave); region != kernel[leave].link; region = regions.parent(region)) {
    if (kernel[region].op == Op::repeat) return false;
  }
  return kernel[leave].immediate == 0;
}

void GroupWriter::retire(Id leave, const Lanes& leaving) {
  const Id scope = kernel[leave].link;
  for (const Id phi : regions.phis(scope)) {
    Lanes lanes = held_as(phi, kernel[phi].operands[kernel[leave].immediate]);
    if (!is_first_arrival(leave)) {
      const Lanes earlier = load_slot(phi);
      lanes = each_part(
          [&](unsigned part) { return b.CreateSelect(arithmetic.to_bits(leaving[part]), lanes[part], earlier[part]); });
    }
    store_slot(phi, lanes);
  }
  arrive(scope, leaving);
}

void GroupWriter::arrive(Id scope, const Lanes& lanes) {
  const Lanes& arrived = open_.at(scope).arrived;
  if (arrived.empty()) return;
  const Lanes earlier = load_masks(arrived);
  for (unsigned part = 0; part < arrived.size(); ++part)
    b.CreateStore(b.CreateOr(earlier[part], lanes[part]), arrived[part]);
}

}  // namespace anydev::codegen
