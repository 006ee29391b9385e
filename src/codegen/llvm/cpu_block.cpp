// A block on the CPU. The kernel is cut at its barriers into phases, and each phase is a loop over the block's groups.
// Regions that hold a barrier are run by the block as a whole, around those loops; what a group must remember from one
// phase to the next, its mask included, waits in scratch memory.

#include "codegen/llvm/cpu_block.hpp"

#include <map>

#include "codegen/llvm/cpu_access.hpp"
#include "codegen/llvm/cpu_along.hpp"
#include "codegen/llvm/cpu_plan.hpp"
#include "codegen/llvm/cpu_warp.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

constexpr Id root = 0;

class BlockWriter final : public GroupWriter {
 public:
  BlockWriter(const ir::Kernel& ssa, Target machine, llvm::Function& function)
      : GroupWriter(ssa, machine, choose_grouping(ssa, machine), function),
        frame_(*this, function.getArg(0), function.getArg(1)),
        accesses_(*this, frame_),
        carriage_(ssa, regions, divergence),
        masks_(reserve_bits()) {
    write_blocks(function.getArg(2), function.getArg(3));
  }

  Code description() const {
    return {.bytes = {},
            .scratch_bytes = frame_.scratch_bytes(),
            .block_cost = estimate_block_cost(kernel, divergence, grouping)};
  }

 private:
  /// Where a value was made, so that it can be stored there if a later phase turns out to need it.
  struct Definition {
    Lanes lanes;
    BasicBlock* block;
    llvm::Instruction* after;
    Value* group;
  };
  struct OpenScope {
    BasicBlock* after;
    /// The row of lanes that wait at `after`.
    std::uint64_t arrived;
  };

  // ---- What the group writer asks of the machine.

  Lanes write_for_machine(Id id) override {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op)) return accesses_.write(id);
    if (ir::is_warp_operation(it.op)) return write_cpu_warp(*this, frame_, id);
    switch (it.op) {
      case Op::argument: return {frame_.argument(it)};
      case Op::thread_rank:
        return {b.CreateMul(b.CreateTrunc(frame_.group, b.getInt32Ty()), b.getInt32(grouping.width))};
      case Op::block_index: return {block_index_.at(it.immediate)};
      case Op::block_count: return {frame_.block_count(it.immediate)};
      case Op::length: return {b.CreateTrunc(frame_.length(it.memory), arithmetic.type(it.type))};
      default:
        if (it.op == Op::print) frame_.print(id);
        if (it.op == Op::fence && it.immediate != 0) b.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
        return {};
    }
  }

  Value* length_of(std::uint32_t memory) override { return frame_.length(memory); }

  void try_another_way(Id repeat, BasicBlock* drained) override {
    const std::optional<RowLoop> loop = accesses_.choose_row_loop(repeat);
    if (!loop) return;
    for (Id id = repeat; id < loop->leave; ++id) {
      if (ir::is_leaf(kernel[id].op)) values_[id] = compute(id);
    }
    BasicBlock* in_step = new_block();
    Value* stored = new_variable(b.getInt1Ty());
    b.CreateStore(b.getFalse(), stored);
    for (const auto& [id, total] : write_along_rows(*this, frame_, *loop, in_step)) values_[id] = total;
    if (loop->is_whole) {
      leave_together(loop->leave, drained);
      return b.SetInsertPoint(in_step);
    }
    b.CreateStore(b.getTrue(), stored);
    start_block(in_step);
    accesses_.skip_stores_if(b.CreateLoad(b.getInt1Ty(), stored), *loop);
  }

  unsigned copies_of_turn(Id repeat) const override { return choose_copies(kernel, target, regions, grouping, repeat); }
  void before_loop(Id repeat, const std::optional<CountedAccesses>& counted) override {
    accesses_.before_loop(repeat, counted);
  }
  bool keeps_unfused(Id sum) const override { return is_faster_unfused(kernel, target, grouping, sum); }

  const Lanes& value(Id id) override {
    if (!values_[id].empty()) return values_[id];
    keep(id);
    fetched_.push_back(id);
    const Builder::InsertPointGuard guard(b);
    if (phase_start_ != nullptr) b.SetInsertPoint(phase_start_->getTerminator());
    Lanes lanes;
    for (unsigned run = 0; !carriage_.is_recomputed(id) && run < runs(id); ++run)
      lanes.push_back(b.CreateLoad(held_type(id), kept_at(id, run)));
    return values_[id] = lanes.empty() ? compute(id) : lanes;
  }

  /// Stores a value from an earlier phase, back where it was made, unless that has been done.
  void keep(Id id) {
    if (!definitions_.contains(id)) return;
    const Definition made = definitions_.extract(id).mapped();
    const Builder::InsertPointGuard guard(b);
    b.SetInsertPoint(made.block, made.after != nullptr ? std::next(made.after->getIterator()) : made.block->begin());
    Value* group = std::exchange(frame_.group, made.group);
    for (unsigned run = 0; run < runs(id); ++run) b.CreateStore(made.lanes[run], kept_at(id, run));
    frame_.group = group;
  }

  /// Where a value waits between phases: one variable for the whole block, or a row of scratch.
  Value* kept_at(Id id, unsigned run) {
    if (divergence.is_block_uniform(id)) {
      Value*& variable = variables_[id];
      return variable != nullptr ? variable : variable = new_variable(held_type(id));
    }
    const std::uint64_t bytes = b.GetInsertBlock()->getDataLayout().getTypeAllocSize(held_type(id));
    const auto [row, is_new] = rows_.try_emplace(carriage_.home(id));
    if (is_new) row->second = frame_.reserve(bytes * runs(id) * grouping.groups);
    return frame_.scratch_for_group(row->second + bytes * run, bytes * runs(id));
  }

  Value* slot(Id id, unsigned run) override { return is_block_phi(id) ? kept_at(id, run) : GroupWriter::slot(id, run); }

  void arrive(Id scope, const Lanes& lanes) override {
    if (!divergence.is_block_level(scope)) return GroupWriter::arrive(scope, lanes);
    if (scope == root) return;
    Value* arrived = bits_of_group(open_.at(scope).arrived);
    b.CreateStore(b.CreateOr(load_bits(arrived), pack(lanes)), arrived);
  }

  // ---- Rows of scratch with a bit for each thread.

  std::uint64_t reserve_bits() { return frame_.reserve(sizeof(std::uint64_t) * grouping.groups); }
  Value* bits_of_group(std::uint64_t row) { return frame_.scratch_for_group(row, sizeof(std::uint64_t)); }
  Value* load_bits(Value* address) { return b.CreateLoad(b.getInt64Ty(), address); }

  Value* threads_of_group() {
    const auto low_bits = [&](unsigned count) { return b.getInt64(llvm::maskTrailingOnes<std::uint64_t>(count)); };
    Value* is_last = b.CreateICmpEQ(frame_.group, b.getInt64(grouping.groups - 1));
    return b.CreateSelect(is_last, low_bits(kernel.block_size() - (grouping.groups - 1) * grouping.width),
                          low_bits(grouping.width));
  }

  // ---- Loops over blocks and groups.

  void write_blocks(Value* first, Value* last) {
    std::array<Value*, 3> position{};
    Value* rest = first;
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* count = b.CreateZExt(frame_.block_count(axis), b.getInt64Ty());
      position.at(axis) = new_variable(b.getInt32Ty());
      b.CreateStore(b.CreateTrunc(axis == 2 ? rest : b.CreateURem(rest, count), b.getInt32Ty()), position.at(axis));
      rest = b.CreateUDiv(rest, count);
    }
    accesses_.before_blocks(b.CreateSub(last, first));
    count_up(first, last, [&](Value*) {
      for (unsigned axis = 0; axis < 3; ++axis) block_index_.at(axis) = b.CreateLoad(b.getInt32Ty(), position.at(axis));
      write_block();
      Value* carry = b.getTrue();
      for (unsigned axis = 0; axis < 3; ++axis) {
        Value* next = b.CreateAdd(block_index_.at(axis), b.CreateZExt(carry, b.getInt32Ty()));
        carry = b.CreateICmpEQ(next, frame_.block_count(axis));
        b.CreateStore(b.CreateSelect(carry, b.getInt32(0), next), position.at(axis));
      }
    });
    accesses_.after_blocks();
    b.CreateRetVoid();
  }

  void for_each_group(llvm::function_ref<void()> body) {
    const auto run = [&](Value* group) {
      frame_.group = group;
      body();
      frame_.group = nullptr;
    };
    grouping.groups == 1 ? run(b.getInt64(0)) : count_up(b.getInt64(0), b.getInt64(grouping.groups), run);
  }

  void write_block() {
    BasicBlock* done = new_block();
    if (!divergence.is_block_level(root)) {
      for_each_group([&] {
        if (grouping.ragged) set_mask(unpack(threads_of_group()));
        write(root, kernel.size(), done);
        start_block(done);
      });
      return;
    }
    if (grouping.ragged || has_divergent_block_scope())
      for_each_group([&] { b.CreateStore(threads_of_group(), bits_of_group(masks_)); });
    open_[root] = {done, 0};
    const Id last = regions.end(root) - 1;
    const bool falls_off = kernel[last].op == Op::leave && kernel[kernel[last].operands[0]].op == Op::constant;
    write_phases(root + 1, falls_off ? last : last + 1, {}, done);
    start_block(done);
  }

  bool has_divergent_block_scope() const {
    for (Id id = 0; id < kernel.size(); ++id) {
      if (divergence.is_block_level(id) && divergence.is_divergent(id)) return true;
    }
    return false;
  }

  // ---- Phases.

  /// A jump that gives some phis their operand number `way`.
  struct Transfer {
    std::vector<Id> phis;
    std::uint64_t way = 0;
  };

  bool any_in(Id begin, Id end, auto test) const {
    return std::any_of(kernel.code.begin() + begin, kernel.code.begin() + end, test);
  }
  Id after(Id id) const { return (ir::opens_region(kernel[id].op) ? regions.end(id) : id) + 1; }

  /// Writes a stretch of a block-level region, and then the transfer. Control goes to `drained` if no thread is left.
  void write_phases(Id begin, Id end, const Transfer& last, BasicBlock* drained) {
    bool accessed = false;
    bool barrier_due = false;
    for (Id id = begin; id < end; id = after(id)) {
      const ir::Instruction& it = kernel[id];
      const bool block_branch = it.op == Op::leave && !divergence.is_divergent(it.link);
      if (divergence.is_block_level(id) || block_branch) {
        block_branch ? write_block_leave(begin, id, drained) : write_block_region(begin, id, drained);
        begin = after(id);
        accessed = barrier_due = false;
      } else if (it.op == Op::barrier) {
        barrier_due = accessed;
      } else if (any_in(id, after(id), [](const ir::Instruction& inner) { return ir::is_access(inner.op); })) {
        // A barrier orders only accesses, so the cut can wait until the next one.
        if (std::exchange(barrier_due, false)) write_phase(std::exchange(begin, id), id, {}, drained);
        accessed = true;
      }
    }
    write_phase(begin, end, last, drained);
  }

  void write_block_leave(Id begin, Id leave, BasicBlock* drained) {
    const ir::Instruction& it = kernel[leave];
    const Transfer results{regions.phis(it.link), it.immediate};
    if (kernel[it.operands[0]].op == Op::constant) {
      write_phase(begin, leave, results, drained);
      return jump(open_.at(it.link).after);
    }
    write_phase(begin, leave, {}, drained);
    BasicBlock* stay = new_block();
    Value* condition = scalar(it.operands[0]);
    forget_values();
    jump_if(b.CreateNot(condition), stay);
    write_phase(leave, leave, results, drained);
    b.CreateBr(open_.at(it.link).after);
    b.SetInsertPoint(stay);
  }

  void write_block_region(Id begin, Id region, BasicBlock* drained) {
    if (kernel[region].op == Op::repeat) {
      write_phase(begin, region, {regions.phis(region), 0}, drained);
      BasicBlock* top = start_block();
      write_phases(region + 1, regions.end(region), {regions.phis(region), 1}, drained);
      return jump(top);
    }
    write_phase(begin, region, {}, drained);
    const bool divergent = divergence.is_divergent(region);
    const OpenScope open = open_[region] = {new_block(), divergent ? reserve_bits() : 0};
    if (divergent) for_each_group([&] { b.CreateStore(b.getInt64(0), bits_of_group(open.arrived)); });
    write_phases(region + 1, regions.end(region), {}, divergent ? open.after : drained);
    start_block(open.after);
    if (divergent) update_masks(drained, [&] { return load_bits(bits_of_group(open.arrived)); });
  }

  /// Runs `group_body` for each group, which gives that group's new mask.
  void update_masks(BasicBlock* drained, llvm::function_ref<Value*()> group_body) {
    Value* alive = new_variable(b.getInt64Ty());
    b.CreateStore(b.getInt64(0), alive);
    for_each_group([&] {
      Value* bits = group_body();
      b.CreateStore(bits, bits_of_group(masks_));
      b.CreateStore(b.CreateOr(load_bits(alive), bits), alive);
    });
    jump_if(b.CreateIsNull(load_bits(alive)), drained);
  }

  void write_phase(Id begin, Id end, const Transfer& transfer, BasicBlock* drained) {
    std::vector<Id> of_block;
    std::vector<Id> of_groups;
    for (const Id phi : transfer.phis) {
      const Id source = kernel[phi].operands[transfer.way];
      const bool in_place = source == phi || (carriage_.home(source) == phi && source < begin);
      if (!in_place) (divergence.is_block_uniform(phi) ? of_block : of_groups).push_back(phi);
      if (in_place) keep(source);
    }
    bool has_work = !of_groups.empty();
    for (Id id = begin; id < end; ++id)
      has_work |= !carriage_.is_recomputed(id) && !is_block_phi(id) && kernel[id].op != Op::barrier;

    const auto run_group = [&] { return write_group(begin, end, of_groups, transfer.way); };
    if (any_in(begin, end,
               [&](const ir::Instruction& it) { return it.op == Op::leave && divergence.is_block_level(it.link); })) {
      update_masks(drained, run_group);
    } else if (has_work) {
      for_each_group([&] { run_group(); });
    }
    set_phis(of_block, transfer.way);
    forget_values();
  }

  bool is_block_phi(Id id) const { return kernel[id].op == Op::phi && divergence.is_block_level(kernel[id].link); }

  /// One group's share of a phase. Gives its mask at the end.
  Value* write_group(Id begin, Id end, const std::vector<Id>& phis, std::uint64_t way) {
    BasicBlock* done = new_block();
    Value* left = new_variable(b.getInt64Ty());
    b.CreateStore(b.getInt64(0), left);
    if (divergence.is_partial(begin)) {
      Value* bits = load_bits(bits_of_group(masks_));
      jump_if(b.CreateIsNull(bits), done);
      set_mask(unpack(bits));
    } else {
      set_mask(mask(begin));
    }
    phase_start_ = b.GetInsertBlock();
    start_block();

    for (Id id = begin; id < end; id = after(id)) {
      if (is_block_phi(id)) continue;
      write(id, after(id), done);
      if (kernel[id].type == ir::Type::none || carriage_.is_recomputed(id)) continue;
      BasicBlock* block = b.GetInsertBlock();
      definitions_[id] = {values_[id], block, block->empty() ? nullptr : &block->back(), frame_.group};
    }
    set_phis(phis, way);
    b.CreateStore(pack(current_mask()), left);
    start_block(done);

    phase_start_ = nullptr;
    for (Id id = begin; id < end; ++id) values_[id].clear();
    forget_values();
    return load_bits(left);
  }

  void forget_values() {
    for (const Id id : std::exchange(fetched_, {})) values_[id].clear();
  }

  CpuFrame frame_;
  CpuAccesses accesses_;
  Carriage carriage_;
  /// The row of the threads that are running.
  std::uint64_t masks_;
  std::array<Value*, 3> block_index_{};
  /// Where the phase being written fetches the values of earlier ones; null between phases.
  BasicBlock* phase_start_ = nullptr;
  /// Values that are not recomputed, and that no later phase has needed yet.
  std::map<Id, Definition> definitions_;
  /// Values from earlier phases that have been loaded or worked out again.
  std::vector<Id> fetched_;
  std::map<Id, Value*> variables_;
  std::map<Id, std::uint64_t> rows_;
  std::map<Id, OpenScope> open_;
};

}  // namespace

Code write_cpu_kernel(const ir::Kernel& kernel, Target target, llvm::Module& module) {
  llvm::IRBuilder<> types(module.getContext());
  auto* type = llvm::FunctionType::get(
      types.getVoidTy(), {types.getPtrTy(), types.getPtrTy(), types.getInt64Ty(), types.getInt64Ty()}, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, entry_name, module);
  function->addParamAttr(1, llvm::Attribute::NoAlias);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  function->addFnAttr("no-builtins");
  function->addFnAttr("warn-stack-size", std::to_string(most_stack_bytes));
  function->addFnAttr("no-jump-tables", "true");
  function->addFnAttr("prefer-vector-width", "512");
  function->addFnAttr("min-legal-vector-width", "512");
  return BlockWriter(kernel, target, *function).description();
}

}  // namespace anydev::codegen
