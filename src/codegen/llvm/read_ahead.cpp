#include "codegen/llvm/read_ahead.hpp"

#include <algorithm>

#include "codegen/llvm/index_step.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

constexpr std::int64_t longest_window = 64;
/// In a loop. More would be wasted on short loops.
constexpr std::uint32_t usual_window = 32;
/// The instructions that are searched for one load's neighbours.
constexpr Id farthest = 512;

class Planner {
 public:
  Planner(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence)
      : kernel_(kernel), regions_(regions), divergence_(divergence) {}

  ReadAheads run(const std::vector<Spread>& spreads) {
    for (Id id = 0; id < kernel_.size(); ++id) {
      const ir::Instruction& it = kernel_[id];
      if (it.op == Op::load && kernel_.memories[it.memory].space != ir::Space::local &&
          spreads[it.operands[0]] == Spread::wide && !plan_.places.contains(id))
        consider(id);
    }
    return std::move(plan_);
  }

 private:
  /// Whether a window on `memory` stays good across the instruction, if the buffers added to `written` lie elsewhere.
  bool passes(Id id, std::uint32_t memory, std::set<std::uint32_t>& written) const {
    const ir::Instruction& it = kernel_[id];
    // At the last two the group may make way for the others.
    if (it.op == Op::barrier || it.op == Op::fence || divergence_.is_block_level(id) ||
        (it.op == Op::leave && divergence_.is_block_level(it.link)))
      return false;
    if (!ir::is_access(it.op) || it.op == Op::load) return true;
    if (kernel_.is_buffer(memory) && kernel_.is_buffer(it.memory)) written.insert(it.memory);
    return it.memory != memory;
  }

  /// Later loads near `first`'s element, which only threads that made `first` can reach.
  std::map<Id, std::int64_t> neighbours(Id first, ReadAhead& window) const {
    const ir::Instruction& leader = kernel_[first];
    const std::int64_t size = kernel_.memories[leader.memory].element_size;
    const auto [base, constant] = split_index(kernel_, leader.operands[0]);
    std::map<Id, std::int64_t> offsets;
    std::set<std::uint32_t> written;
    std::int64_t end = 0;
    const Id last = std::min(regions_.end(regions_.parent(first)), first + farthest);
    for (Id id = first; id < last && kernel_[id].op != Op::repeat && passes(id, leader.memory, written); ++id) {
      const ir::Instruction& it = kernel_[id];
      if (it.op != Op::load || it.memory != leader.memory || plan_.places.contains(id)) continue;
      const auto [own_base, own_constant] = split_index(kernel_, it.operands[0]);
      const std::int64_t offset = (own_constant - constant) * size + static_cast<std::int64_t>(it.immediate);
      const std::int64_t shift = std::min(window.shift, own_constant - constant);
      const std::int64_t new_end = std::max(end, offset + ir::byte_size(it.type));
      if (own_base != base || new_end - shift * size > longest_window) continue;
      offsets[id] = offset;
      window.shift = shift;
      window.written = written;
      end = new_end;
    }
    window.span = static_cast<std::uint32_t>(end - window.shift * size);
    return offsets;
  }

  /// A load that stands directly in a loop is made in each turn, by no thread that did not make it in the turn before.
  void follow_loop(ReadAhead& window) const {
    const ir::Instruction& load = kernel_[window.first_load];
    const Id loop = regions_.parent(window.first_load);
    if (kernel_[loop].op != Op::repeat) return;
    const std::uint64_t elements = step_of(kernel_, load.operands[0], loop).value_or(0);
    if (elements == 0 || elements > window_piece) return;
    const auto step = static_cast<std::uint32_t>(elements * kernel_.memories[load.memory].element_size);
    if (step > window_piece / 2 || window.span > window_piece) return;
    std::set<std::uint32_t> written;
    for (Id id = loop; id < regions_.end(loop); ++id) {
      if (!passes(id, load.memory, written)) return;
    }
    window.loop = loop;
    window.step = step;
    window.is_read_once = regions_.loop_around(loop) == ir::no_id;
    window.bytes = step == 1 ? window_piece : usual_window;
    window.written = std::move(written);
  }

  void consider(Id first) {
    ReadAhead window{first};
    const std::map<Id, std::int64_t> offsets = neighbours(first, window);
    if (!offsets.contains(first)) return;
    window.bytes = (window.span + window_piece - 1) / window_piece * window_piece;
    follow_loop(window);
    // A piece costs little more than one load from each lane.
    if (window.loop == ir::no_id && offsets.size() < 2 * window.bytes / window_piece) return;
    const std::int64_t size = kernel_.memories[kernel_[first].memory].element_size;
    const auto is_aligned = [&](const auto& load) {
      const std::int64_t field = ir::byte_size(kernel_[load.first].type);
      return ((load.second | size) & (field - 1)) == 0;
    };
    if (!std::ranges::all_of(offsets, is_aligned)) return;
    for (const auto& [load, offset] : offsets)
      plan_.places[load] = {plan_.windows.size(), static_cast<std::uint32_t>(offset - window.shift * size)};
    plan_.windows.push_back(std::move(window));
  }

  const ir::Kernel& kernel_;
  const ir::Regions& regions_;
  const Divergence& divergence_;
  ReadAheads plan_;
};

}  // namespace

ReadAheads plan_read_aheads(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence,
                            const std::vector<Spread>& spreads) {
  return Planner(kernel, regions, divergence).run(spreads);
}

}  // namespace anydev::codegen
