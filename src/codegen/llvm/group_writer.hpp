#pragma once

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <optional>
#include <vector>

#include "codegen/llvm/arithmetic.hpp"
#include "codegen/llvm/counted_loop.hpp"
#include "codegen/llvm/divergence.hpp"

namespace anydev::codegen {

/// A value for a whole group: a vector for each part if it varies, otherwise a scalar for each of its shape's runs.
using Lanes = llvm::SmallVector<llvm::Value*, 4>;

/// Lowers a kernel's values and control flow for one group of threads that run in step. Where they agree, it branches;
/// where they may not, it masks lanes off, and skips code only once none is left. A machine adds the rest.
class GroupWriter {
 public:
  GroupWriter(const ir::Kernel& kernel, Target target, Grouping grouping, llvm::Function& function);
  virtual ~GroupWriter() = default;

  const ir::Kernel& kernel;
  const Target target;
  const Grouping grouping;
  const ir::Regions regions;
  const Divergence divergence;
  Builder b;
  Arithmetic arithmetic;

  /// One lane of a value that does not vary.
  llvm::Value* scalar(ir::Id value, unsigned lane = 0);
  llvm::Value* vector(ir::Id value, unsigned part);
  /// The lanes in each of the runs that a value is held as.
  unsigned run_length(ir::Id value) const;
  /// 0, `stride`, 2 * `stride`, ... from `first`, as one part.
  llvm::Constant* ramp(ir::Type type, std::uint64_t stride, unsigned first = 0);

  /// For a part: the turns from that value of the counter to the loop's end, or zero if it is not below the end.
  llvm::Value* turns_left(const Counting& loop, ir::Id from, unsigned part);

  /// The lanes that run an instruction.
  Lanes mask(ir::Id id);
  llvm::Value* any(const Lanes& mask);
  /// Whether the test, which gives bits for a part, holds in some lane that runs the instruction.
  llvm::Value* any_active(ir::Id id, llvm::function_ref<llvm::Value*(unsigned part)> test);
  /// As an integer with a bit for each lane, and back.
  llvm::Value* pack(const Lanes& mask);
  Lanes unpack(llvm::Value* bits);

  /// Whether an access's index is known to be in range, where the code being written runs.
  bool is_in_range(ir::Id access) const { return kernel[access].in_range || vouched_index(access) != nullptr; }
  /// If a test before the loop has shown that, the index in 64 bits; otherwise null.
  llvm::Value* vouched_index(ir::Id access) const { return vouched_.lookup(access); }

  Lanes each_part(llvm::function_ref<llvm::Value*(unsigned part)> make) const;
  llvm::BasicBlock* new_block();
  /// Goes on in that block, or in a new one.
  llvm::BasicBlock* start_block(llvm::BasicBlock* block = nullptr);
  /// A loop of at least one turn, whose counter has 64 bits.
  void count_up(llvm::Value* first, llvm::Value* last, llvm::function_ref<void(llvm::Value*)> body);
  /// For each lane of a packed mask, which has at least one.
  void for_each_lane(llvm::Value* packed, llvm::function_ref<void(llvm::Value* lane)> body);
  /// Goes on in a new block if the condition does not hold.
  void jump_if(llvm::Value* condition, llvm::BasicBlock* destination);
  /// Goes on in a block that nothing reaches.
  void jump(llvm::BasicBlock* destination);
  /// A stack slot, which LLVM later turns into registers.
  llvm::Value* new_variable(llvm::Type* type);

 protected:
  /// Leaves other than constants, accesses, barriers, fences and warp operations.
  virtual Lanes write_for_machine(ir::Id id) = 0;
  /// In elements, as 64 bits.
  virtual llvm::Value* length_of(std::uint32_t memory) = 0;
  virtual const Lanes& value(ir::Id id) { return values_[id]; }
  /// Where a phi's value is kept between the jump to it and its use.
  virtual llvm::Value* slot(ir::Id id, unsigned run);
  /// Called each time that an instruction or a region is about to be written.
  virtual void before(ir::Id /*id*/) {}
  /// May write another way to run the loop, which ends in `leave_together` or goes on to the usual one.
  virtual void try_another_way(ir::Id /*repeat*/, llvm::BasicBlock* /*drained*/) {}
  /// How many times a loop's body is written out, each with its own way to leave.
  virtual unsigned copies_of_turn(ir::Id /*repeat*/) const { return 1; }
  /// The accesses are those that the loop's counter indexes, if the loop is written once with checks and once without.
  virtual void before_loop(ir::Id /*repeat*/, const std::optional<CountedAccesses>& /*counted*/) {}
  /// Whether a sum must not be fused with a product, whatever the kernel's `FloatMode` allows.
  virtual bool keeps_unfused(ir::Id /*sum*/) const { return false; }
  /// These lanes now wait at the end of a divergent scope.
  virtual void arrive(ir::Id scope, const Lanes& lanes);

  /// Writes the instructions from `begin` up to `end`. Control goes to `drained` if no lane is left to run them.
  void write(ir::Id begin, ir::Id end, llvm::BasicBlock* drained);
  Lanes compute(ir::Id id);
  /// All active lanes take that way out. It ends the block being written.
  void leave_together(ir::Id leave, llvm::BasicBlock* drained);

  unsigned runs(ir::Id value) const { return grouping.width / run_length(value); }
  llvm::Type* held_type(ir::Id value) const;
  Lanes load_slot(ir::Id id);
  void store_slot(ir::Id id, const Lanes& lanes);
  /// Gives all these phis their operand number `way` at once.
  void set_phis(llvm::ArrayRef<ir::Id> phis, std::uint64_t way);
  void set_mask(const Lanes& mask);
  Lanes current_mask();

  std::vector<Lanes> values_;

 private:
  struct OpenScope {
    llvm::BasicBlock* after;
    /// Variables with the lanes that wait at `after`, where that is not simply all that entered.
    Lanes arrived;
  };

  void write_scope(ir::Id scope, llvm::BasicBlock* drained);
  void write_repeat(ir::Id repeat, llvm::BasicBlock* drained);
  void write_turns(ir::Id repeat, llvm::BasicBlock* drained, unsigned copies,
                   const std::optional<CountedAccesses>& counted, bool vouched);
  /// Indexes from the end, so that one instruction both counts and tests.
  void write_turns_to_zero(ir::Id repeat, llvm::BasicBlock* drained, const CountedAccesses& counted);
  /// LLVM cannot count the turns of a `StridedLoop`, so does not unroll it. This makes four at a time for as long as it
  /// can, with no tests between them, so that a GPU has all their loads under way at once.
  void write_batches(ir::Id repeat, llvm::BasicBlock* drained);
  void write_leave(ir::Id leave, llvm::BasicBlock* drained);
  void retire(ir::Id leave, const Lanes& leaving);
  bool is_first_arrival(ir::Id leave) const;
  Lanes held_as(ir::Id phi, ir::Id value);
  Lanes load_masks(const Lanes& variables);

  Lanes mask_;
  std::map<std::pair<ir::Id, unsigned>, llvm::Value*> slots_;
  std::map<ir::Id, OpenScope> open_;
  llvm::DenseMap<ir::Id, llvm::Value*> vouched_;
};

}  // namespace anydev::codegen
