// An access tries the fastest form that its index allows, behind one test for the whole group. When a test fails, as at
// the end of a buffer, it falls to a loop over the active lanes, which is the only place that reports faults.

#include "codegen/llvm/cpu_access.hpp"

#include "codegen/llvm/cpu_strided.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// Each takes several times as long to compile as the last way.
constexpr unsigned most_scatters = 16;
constexpr unsigned most_row_loops = 16;

Lanes load_uniform(AccessSite& s, EachLane& each_lane) {
  const auto load_runs = [&](bool careful) {
    Lanes runs;
    for (unsigned lane = 0; lane < s.w.grouping.width; lane += s.w.run_length(s.index)) {
      Value* index =
          s.b.CreateIntCast(s.w.scalar(s.index, lane), s.b.getInt64Ty(), careful && ir::is_signed(s.index_type));
      Value* address = s.element(index);
      if (careful) address = s.b.CreateSelect(s.b.CreateICmpULT(index, s.length), address, s.frame.address_of_zero());
      runs.push_back(s.load(s.w.arithmetic.type(s.type), address));
    }
    return runs;
  };
  s.attempt(s.index_fits(0), true, [&] { return load_runs(false); });
  if (s.is_settled()) return s.merge();
  if (s.w.divergence.is_group_uniform(s.index)) {
    // Only the very last element of a buffer of 2^32 fails the quick test and is in range.
    Value* index = s.b.CreateIntCast(s.w.scalar(s.index), s.b.getInt64Ty(), ir::is_signed(s.index_type));
    BasicBlock* fine = s.w.new_block();
    s.w.jump_if(s.b.CreateICmpULT(index, s.length), fine);
    s.frame.record_fault(s.site, index);
    s.w.start_block(fine);
  } else {
    each_lane.write(s, false);  // For its faults: a run may be out of range only because none of its lanes is active.
  }
  s.finish(load_runs(true));
  return s.merge();
}

Value* can_list(AccessSite& s) {
  return s.it.in_range || (!s.checked && s.index_type == ir::Type::u32) ? s.b.getTrue() : s.lanes_fit();
}

void try_gather(AccessSite& s) {
  s.attempt(can_list(s), true, [&] {
    s.list_indices();
    return s.w.each_part([&](unsigned part) {
      return s.load_each_lane([&](unsigned lane) { return s.listed_element(s.b.getInt64(part * s.lanes + lane)); });
    });
  });
}

/// For a group with no lane masked off, which then needs no test for each.
void try_scatter(AccessSite& s, bool is_unforeseen) {
  constexpr std::uint64_t cached_bytes = 1 << 20;
  Builder& b = s.b;
  const auto for_each_lane = [&](const auto& body) {
    // A loop over the parts, since written out they would take long to compile.
    s.w.count_up(b.getInt64(0), b.getInt64(s.w.grouping.parts()), [&](Value* part) {
      for (unsigned lane = 0; lane < s.lanes; ++lane)
        body(b.CreateAdd(b.CreateMul(part, b.getInt64(s.lanes)), b.getInt64(lane)));
    });
  };
  s.attempt(b.CreateAnd(s.all_active(), can_list(s)), true, [&] {
    s.list_indices();
    s.set_aside(1, s.it.operands[1]);
    if (is_unforeseen && s.memory.space == ir::Space::buffer) {
      // Stores wait for their lines one after another, while prefetches overlap.
      BasicBlock* asked = s.w.new_block();
      s.w.jump_if(b.CreateICmpULE(s.length, b.getInt64(cached_bytes / s.memory.element_size)), asked);
      for_each_lane([&](Value* lane) { s.frame.prefetch(s.listed_element(lane), Prefetch::to_write); });
      s.w.start_block(asked);
    }
    for_each_lane([&](Value* lane) {
      s.store(s.load(s.w.arithmetic.type(s.type), s.lane_of(1, s.type, lane)), s.listed_element(lane));
    });
    return Lanes();
  });
}

}  // namespace

CpuAccesses::CpuAccesses(GroupWriter& writer, CpuFrame& frame)
    : w_(writer),
      frame_(frame),
      spreads_(guess_spreads(writer.kernel, writer.divergence)),
      windows_(writer, frame,
               writer.grouping.lanes == 1
                   ? ReadAheads()
                   : plan_read_aheads(writer.kernel, writer.regions, writer.divergence, spreads_)),
      records_(writer.grouping.lanes == 1 ? std::vector<WriteBehind>()
                                          : plan_write_behinds(writer.kernel, writer.divergence, spreads_)),
      prefetches_(writer, spreads_),
      atomics_(writer, frame) {}

std::optional<RowLoop> CpuAccesses::choose_row_loop(Id repeat) {
  if (w_.grouping.lanes == 1 || row_loops_.size() == most_row_loops) return std::nullopt;
  std::optional<RowLoop> loop = find_row_loop(w_.kernel, w_.regions, w_.divergence, spreads_, repeat);
  if (loop) row_loops_.insert(repeat);
  return loop;
}

void CpuAccesses::skip_stores_if(Value* are_made, const RowLoop& loop) {
  for (const auto& [access, step] : loop.accesses) {
    if (w_.kernel[access].op == Op::store) made_ahead_[access] = are_made;
  }
}

void CpuAccesses::before_loop(Id repeat, const std::optional<CountedAccesses>& counted) {
  windows_.enter(repeat);
  if (w_.grouping.lanes > 1 && !row_loops_.contains(repeat))
    trails_.enter(w_, find_trails(w_.kernel, w_.regions, spreads_, repeat));
  if (!counted) return;
  // Each thread's stretch mostly follows the last one's, but the processor does not run past the end of a short loop.
  constexpr std::uint64_t ahead = 2048;
  Builder& b = w_.b;
  for (const Id access : counted->accesses) {
    const std::uint32_t memory = w_.kernel[access].memory;
    Value* offset = b.CreateMul(b.CreateZExt(w_.scalar(counted->first), b.getInt64Ty()),
                                b.getInt64(w_.kernel.memories[memory].element_size));
    frame_.prefetch(b.CreatePtrAdd(frame_.address(memory), b.CreateAdd(offset, b.getInt64(ahead))),
                    Prefetch::to_first_level);
  }
}

Lanes CpuAccesses::write(Id access) {
  AccessSite s(w_, frame_, access, spreads_[w_.kernel[access].operands[0]]);
  const bool mostly_equal = s.spread == Spread::none;
  if (made_ahead_.contains(access)) s.attempt(made_ahead_.at(access), true, [] { return Lanes(); });
  if (trails_.serves(access)) trails_.try_holding_back(s);
  if (!records_.serves(access)) try_streaming(s);
  prefetches_.write(s);
  if (records_.serves(access)) records_.try_holding_back(s);
  if (s.is_settled()) return s.merge();

  bool scatters = s.spread == Spread::wide;
  if (s.lanes == 1) {
    // A thread alone has only the last way.
    scatters = false;
  } else if (s.it.op == Op::load && !w_.divergence.varies(access)) {
    return load_uniform(s, each_lane_);
  } else if (windows_.serves(access)) {
    windows_.try_window(s);
    try_gather(s);
  } else if (s.it.op != Op::load && s.it.op != Op::store) {
    atomics_.try_together(s, mostly_equal);
  } else if (!w_.divergence.varies(s.index)) {
    scatters |= !try_linear(s) && s.spread == Spread::narrow;
  } else {
    if (!s.is_local) try_nearby(s, mostly_equal);
    if (!s.is_settled() && s.it.op == Op::load) try_gather(s);
  }
  if (!s.is_settled() && s.it.op == Op::store && scatters && !records_.serves(access) && ++scatters_ <= most_scatters)
    try_scatter(s, !prefetches_.foresees(access));
  if (s.is_settled()) return s.merge();

  if (const CpuAtomics::Tally* tally = atomics_.tally_of(s.it.memory)) {
    Value* buffer = std::exchange(s.base, tally->table);
    s.attempt(tally->is_open, false, [&] { return each_lane_.write(s, false); });
    s.base = buffer;
  }
  // A block runs on one thread of the host, so its shared memory needs no lock.
  s.finish(each_lane_.write(s, s.memory.space == ir::Space::buffer));
  return s.merge();
}

}  // namespace anydev::codegen
