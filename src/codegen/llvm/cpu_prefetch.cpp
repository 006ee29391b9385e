#include "codegen/llvm/cpu_prefetch.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace anydev::codegen {
namespace {

using ir::Id;
using llvm::Value;

constexpr std::int64_t line_bytes = 64;
/// The very next block is too near: it shares its first line with this one, and its last would be missed.
constexpr std::int64_t fewest_blocks_ahead = 2;
constexpr std::int64_t threads_ahead = 1024;
/// For a loop that steps far, and for one that walks on through memory.
constexpr std::int64_t turns_ahead = 2;
constexpr std::int64_t bytes_ahead = 2048;
/// Each costs time to compile.
constexpr std::size_t most_leads = 16;

std::vector<bool> find_values_from_memory(const ir::Kernel& kernel) {
  std::vector<bool> found(kernel.size());
  for (Id id = 0; id < kernel.size(); ++id)
    found[id] =
        ir::is_access(kernel[id].op) || std::ranges::any_of(kernel[id].operands, [&](Id one) { return found[one]; });
  return found;
}

/// Lanes that are far apart share their lines with those of the next groups, or of the loop's next turns. So each group
/// or turn asks for only a few.
void for_some_lanes(AccessSite& s, llvm::function_ref<void(Value* index)> ask) {
  constexpr unsigned few = 4;
  Builder& b = s.b;
  const unsigned width = s.w.grouping.width;
  const auto index_in = [&](Value* lane) {
    return s.load(s.w.arithmetic.type(s.index_type), s.lane_of(0, s.index_type, lane));
  };
  s.set_aside(0, s.index);
  Value* turn = s.w.regions.loop_around(s.id) == ir::no_id ? s.frame.group : s.widen(index_in(b.getInt64(0)));
  for (unsigned i = 0; i < few; ++i)
    ask(index_in(b.CreateAnd(b.CreateAdd(turn, b.getInt64(i * width / few)), width - 1)));
}

/// Whether lanes are near enough to use all the lines from the first to the last.
bool is_dense(const AccessSite& s) {
  if (s.spread != Spread::wide) return true;
  const std::int64_t stride = ir::as_signed(s.index_type, s.w.divergence.shape(s.index).stride);
  const std::int64_t most = line_bytes / s.memory.element_size;
  return !s.w.divergence.varies(s.index) && stride >= -most && stride <= most;
}

void for_each_line(AccessSite& s, llvm::function_ref<void(Value* index)> ask) {
  GroupWriter& w = s.w;
  if (w.divergence.varies(s.index)) {
    for (unsigned part = 0; part < w.grouping.parts(); ++part)
      ask(s.b.CreateExtractElement(w.vector(s.index, part), std::uint64_t{0}));
    return;
  }
  const std::int64_t step =
      std::abs(ir::as_signed(s.index_type, w.divergence.shape(s.index).stride)) * s.memory.element_size;
  const unsigned run = w.run_length(s.index);
  for (unsigned lane = 0; lane < w.grouping.width; ++lane) {
    const std::int64_t at = lane % run;
    if (at == 0 || at * step / line_bytes != (at - 1) * step / line_bytes) ask(w.scalar(s.index, lane));
  }
}

}  // namespace

CpuPrefetches::CpuPrefetches(const GroupWriter& w, const std::vector<Spread>& spreads) {
  if (w.grouping.lanes == 1) return;
  const ir::Kernel& kernel = w.kernel;
  const Gains by_block = guess_block_gains(kernel, w.divergence);
  const Gains by_turn = guess_turn_gains(kernel, w.regions, w.divergence);
  const std::vector<bool> from_memory = find_values_from_memory(kernel);
  const bool is_one_row = kernel.block[0] == kernel.block_size();
  // A buffer's other accesses are mostly near its first.
  std::set<std::uint32_t> followed;
  for (Id id = 0; id < kernel.size() && leads_.size() < most_leads; ++id) {
    const ir::Instruction& it = kernel[id];
    if (!ir::is_access(it.op) || !kernel.is_buffer(it.memory)) continue;
    const Id index = it.operands[0];
    const Id loop = w.regions.loop_around(id);
    const auto lead = [&](Gain gain, std::int64_t ahead, Prefetch kind) {
      if (gain.times != 0) leads_[id] = {{gain.times * ahead, gain.factor}, kind};
    };
    const auto lead_by_blocks = [&](std::int64_t ahead, Prefetch kind) {
      const Gain block = by_block[index].value_or(Gain{});
      if (block.times != 0 && followed.insert(it.memory).second) lead(block, ahead, kind);
    };
    if (loop == ir::no_id) {
      // A tile's rows may all fall in one set of the first level.
      lead_by_blocks(std::max(fewest_blocks_ahead, threads_ahead / kernel.block_size()),
                     is_one_row ? Prefetch::to_first_level : Prefetch::to_second_level);
      continue;
    }

    const Gain turn = index > loop ? by_turn[index].value_or(Gain{}) : Gain{};
    const std::int64_t size = kernel.memories[it.memory].element_size;
    if (spreads[index] == Spread::wide) {
      // Each thread writes along a row of its own. Such loads have windows.
      if (it.op == ir::Op::store && turn.times == 1 && turn.factor == ir::no_id)
        lead({2 * line_bytes / size}, 1, Prefetch::to_write);
      continue;
    }
    // Where no barrier holds a block's rows together, they mostly loop over the same memory, which stays in the cache.
    if (!is_one_row && !w.divergence.is_block_level(loop)) continue;
    if (turn.factor != ir::no_id || std::abs(turn.times) * size >= bytes_ahead) {
      if (w.grouping.groups > 1) lead(turn, turns_ahead, Prefetch::to_first_level);
    } else if (w.grouping.groups == 1) {
      // What follows a row that was looked up is seldom wanted next.
      if (turn.times > 0 && spreads[index] == Spread::narrow && !from_memory[index])
        lead({bytes_ahead / size}, 1, Prefetch::to_first_level);
    } else if (is_one_row) {
      lead_by_blocks(1, Prefetch::to_second_level);
    }
  }
}

void CpuPrefetches::write(AccessSite& s) const {
  const auto found = leads_.find(s.id);
  if (found == leads_.end()) return;
  Builder& b = s.b;
  const auto [distance, kind] = found->second;
  Value* lead = llvm::ConstantInt::getSigned(b.getInt64Ty(), distance.times);
  if (distance.factor != ir::no_id) {
    lead = b.CreateMul(lead, b.CreateIntCast(s.w.scalar(distance.factor), b.getInt64Ty(),
                                             ir::is_signed(s.w.kernel[distance.factor].type)));
  }
  (is_dense(s) ? for_each_line : for_some_lanes)(
      s, [&](Value* index) { s.frame.prefetch(s.element(b.CreateAdd(s.widen(index), lead)), kind); });
}

}  // namespace anydev::codegen
