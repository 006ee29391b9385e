#include "codegen/llvm/cpu_trails.hpp"

#include "codegen/llvm/cpu_records.hpp"
#include "codegen/llvm/read_ahead.hpp"

namespace anydev::codegen {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr std::uint64_t turns = 8;
/// In a kernel, since each costs time to compile.
constexpr std::size_t most_trails = 8;

/// Whether every thread of the group makes this turn and the ones to be held back with it.
Value* all_go_on(AccessSite& s, const Trail& trail) {
  Value* some_end = s.w.any_active(s.id, [&](unsigned part) {
    Value* left = s.w.turns_left(trail, trail.counter, part);
    return s.b.CreateICmpULT(left, llvm::ConstantInt::get(left->getType(), turns));
  });
  return s.b.CreateAnd(s.all_active(), s.b.CreateNot(some_end));
}

}  // namespace

void CpuTrails::enter(GroupWriter& writer, std::map<ir::Id, Trail> trails) {
  for (auto& [store, trail] : trails) {
    if (states_.size() == most_trails) return;
    const State& state = states_[store] = {std::move(trail), writer.new_variable(writer.b.getInt64Ty())};
    writer.b.CreateStore(writer.b.getInt64(0), state.held);
  }
}

void CpuTrails::try_holding_back(AccessSite& s) {
  GroupWriter& w = s.w;
  Builder& b = s.b;
  const State& state = states_.at(s.id);
  Value* held = b.CreateLoad(b.getInt64Ty(), state.held);
  BasicBlock* hold = w.new_block();
  BasicBlock* otherwise = w.new_block();
  w.jump_if(b.CreateIsNotNull(held), hold);
  w.jump_if(b.CreateNot(all_go_on(s, state.trail)), otherwise);
  Value* can = s.lanes_fit(0, turns);
  for (const std::uint32_t other : state.trail.used) can = b.CreateAnd(can, s.frame.are_apart(s.it.memory, other));
  w.jump_if(b.CreateNot(can), otherwise);

  w.start_block(hold);
  const std::uint64_t rows = s.frame.reserve(turns * w.grouping.width * window_word);
  const auto kept_at = [&](Value* turn, Value* lane) {
    return b.CreateGEP(b.getInt32Ty(), s.frame.scratch_at(rows),
                       b.CreateAdd(b.CreateMul(turn, b.getInt64(w.grouping.width)), lane));
  };
  for (unsigned part = 0; part < w.grouping.parts(); ++part)
    s.store(w.vector(s.it.operands[1], part), kept_at(held, b.getInt64(std::uint64_t{part} * s.lanes)));
  Value* next = b.CreateURem(b.CreateAdd(held, b.getInt64(1)), b.getInt64(turns));
  b.CreateStore(next, state.held);
  BasicBlock* done = w.new_block();
  w.jump_if(b.CreateIsNotNull(next), done);

  s.list_indices(1 - static_cast<std::int64_t>(turns));
  // A loop over the parts, since written out they would take long to compile.
  w.count_up(b.getInt64(0), b.getInt64(w.grouping.parts()), [&](Value* part) {
    Value* first_lane = b.CreateMul(part, b.getInt64(s.lanes));
    Lanes words;
    for (std::uint64_t turn = 0; turn < turns; ++turn)
      words.push_back(s.load(s.vector_type(), kept_at(b.getInt64(turn), first_lane)));
    for (unsigned lane = 0; lane < s.lanes; ++lane) {
      Value* start = s.listed_element(b.CreateAdd(first_lane, b.getInt64(lane)));
      s.frame.prefetch(b.CreatePtrAdd(start, b.getInt64(row_lead)), Prefetch::to_write);
    }
    store_words(s, first_lane, words, 0);
  });
  w.start_block(done);
  s.finish_before(otherwise);
}

}  // namespace anydev::codegen
