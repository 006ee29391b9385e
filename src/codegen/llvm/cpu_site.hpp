#pragma once

#include <vector>

#include "codegen/llvm/cpu_frame.hpp"

namespace anydev::codegen {

/// One load, store or atomic of a group, as it is being written: its addresses, its tests of range, and the ways to
/// make it, which are tried in turn at run time.
class AccessSite {
 public:
  AccessSite(GroupWriter& writer, CpuFrame& frame, ir::Id id, Spread spread);

  GroupWriter& w;
  Builder& b;
  CpuFrame& frame;
  const ir::Id id;
  const ir::Instruction& it;
  const ir::Memory& memory;
  const ir::Id index;
  const ir::Type index_type;
  /// Of the index.
  const Spread spread;
  /// Of what is moved.
  const ir::Type type;
  const std::int64_t size;
  const unsigned lanes;
  const bool partial;
  const bool checked;
  const bool is_local;
  /// The field in element 0.
  llvm::Value* base;
  llvm::Value* length;
  /// For `CpuFrame::record_fault`.
  llvm::Value* site;

  /// Takes this way if the condition holds, and otherwise goes on to the next.
  void attempt(llvm::Value* condition, bool likely, llvm::function_ref<Lanes()> way);
  /// Ends a way that always applies.
  void finish(const Lanes& result);
  /// Ends a way that has jumped to `next` where it does not apply, and goes on there.
  void finish_before(llvm::BasicBlock* next, const Lanes& result = {});
  bool is_settled() const { return settled_; }
  /// Goes on after all the ways, and gives their result.
  Lanes merge();

  llvm::Value* widen(llvm::Value* number) { return b.CreateZExt(number, b.getInt64Ty()); }
  llvm::Type* vector_type() const { return w.arithmetic.type(type, lanes); }
  /// `at` is 64 bits wide. The lane matters only in a local array.
  llvm::Value* element(llvm::Value* at, llvm::Value* lane = nullptr);
  llvm::Value* load(llvm::Type* loaded, llvm::Value* address);
  void store(llvm::Value* value, llvm::Value* address);
  /// In one of the frame's temporaries.
  llvm::Value* lane_of(unsigned temporary, ir::Type held, llvm::Value* lane);
  /// Puts all lanes of a value there.
  void set_aside(unsigned temporary, ir::Id value);
  /// A part, from an address for each lane. On an AMD EPYC this beats the gather instructions.
  llvm::Value* load_each_lane(llvm::function_ref<llvm::Value*(unsigned lane)> address_of);

  /// Whether a run of `count` lanes is wholly in range, active or not.
  llvm::Value* run_fits(llvm::Value* first, std::int64_t stride, unsigned count);
  /// The same for all runs of an index that does not vary.
  llvm::Value* index_fits(std::int64_t stride);
  llvm::Value* all_active();
  llvm::Value* no_active_lane(llvm::function_ref<llvm::Value*(llvm::Value* at, unsigned part)> test);
  /// Whether, in each active lane, `count` elements from `shift` past the index are in range and below 2^31.
  llvm::Value* lanes_fit(std::int64_t shift = 0, std::uint64_t count = 1);
  /// Where those do fit, sets their first indices aside for `listed_element`. Other lanes get element 0.
  void list_indices(std::int64_t shift = 0);
  llvm::Value* listed_element(llvm::Value* lane);

 private:
  /// The length, cut to what an index can count to, less `extent`.
  llvm::Value* reach(std::uint64_t largest, std::uint64_t extent);
  llvm::Value* shifted(llvm::Value* at, std::int64_t shift);

  llvm::BasicBlock* done_;
  std::vector<std::pair<llvm::BasicBlock*, Lanes>> results_;
  bool settled_ = false;
};

}  // namespace anydev::codegen
