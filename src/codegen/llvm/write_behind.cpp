#include "codegen/llvm/write_behind.hpp"

#include <algorithm>
#include <ranges>

#include "codegen/llvm/index_step.hpp"
#include "codegen/llvm/read_ahead.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

/// Their values all wait in registers.
constexpr std::size_t most_fields = 16;
/// In a kernel, since they take twice as long to compile as others.
constexpr std::size_t most_stores = 128;
/// The instructions that are searched for one store's neighbours.
constexpr Id farthest = 512;

std::int64_t size_of(const ir::Kernel& kernel, const ir::Instruction& access) {
  return ir::byte_size(kernel.accessed_type(access));
}

/// The most stores from `first` on that leave no gap.
WriteBehind gather_from(const ir::Kernel& kernel, Id first) {
  const std::uint32_t memory = kernel[first].memory;
  const std::int64_t size = size_of(kernel, kernel[first]);
  const Id base = split_index(kernel, kernel[first].operands[0]).first;
  std::map<std::int64_t, Id> by_offset;
  std::set<std::uint32_t> used;
  WriteBehind whole;
  for (Id id = first; id < std::min(kernel.size(), first + farthest) && by_offset.size() < most_fields; ++id) {
    const ir::Instruction& it = kernel[id];
    if (ir::is_pure(it.op)) continue;
    // An atomic may tell other threads that the stores are made.
    if (it.op != Op::load && it.op != Op::store) break;
    if (it.memory != memory) {
      if (kernel.is_buffer(memory) && kernel.is_buffer(it.memory)) used.insert(it.memory);
      continue;
    }
    const auto [own_base, constant] = split_index(kernel, it.operands[0]);
    const std::int64_t offset =
        constant * kernel.memories[memory].element_size + static_cast<std::int64_t>(it.immediate);
    if (it.op != Op::store || size_of(kernel, it) != size || own_base != base || offset % size != 0 ||
        !by_offset.emplace(offset, id).second)
      break;
    if (by_offset.rbegin()->first - by_offset.begin()->first == (std::ssize(by_offset) - 1) * size)
      whole = {{std::from_range, std::views::values(by_offset)}, used};
  }
  return whole;
}

}  // namespace

std::vector<WriteBehind> plan_write_behinds(const ir::Kernel& kernel, const Divergence& divergence,
                                            const std::vector<Spread>& spreads) {
  std::vector<WriteBehind> plan;
  std::set<Id> taken;
  for (Id id = 0; id < kernel.size() && taken.size() < most_stores; ++id) {
    const ir::Instruction& it = kernel[id];
    if (it.op != Op::store || kernel.memories[it.memory].space == ir::Space::local ||
        spreads[it.operands[0]] == Spread::none || taken.contains(id))
      continue;
    WriteBehind found = gather_from(kernel, id);
    const std::size_t fields = found.stores.size();
    const std::uint64_t step = divergence.shape(it.operands[0]).stride;
    found.is_interleaved =
        fields > 1 && fields <= widest_interleave && !divergence.varies(it.operands[0]) && step <= widest_interleave &&
        step * kernel.memories[it.memory].element_size == fields * static_cast<std::size_t>(size_of(kernel, it));
    if (!found.is_interleaved && (fields < piece_words || size_of(kernel, it) != window_word)) continue;
    taken.insert_range(found.stores);
    plan.push_back(std::move(found));
  }
  return plan;
}

std::map<Id, Trail> find_trails(const ir::Kernel& kernel, const ir::Regions& regions,
                                const std::vector<Spread>& spreads, Id repeat) {
  const std::optional<Counting> counting = find_counting(kernel, regions, repeat, farthest);
  if (!counting || counting->step != 1) return {};
  std::map<std::uint32_t, std::vector<Id>> accesses;
  for (Id id = repeat + 1; id < regions.end(repeat) - 1; ++id) {
    const ir::Instruction& it = kernel[id];
    if (it.op == Op::load || it.op == Op::store) {
      accesses[it.memory].push_back(id);
    } else if (!stays_in_turn(it, repeat)) {
      return {};
    }
  }

  std::map<Id, Trail> trails;
  for (const auto& [memory, ids] : accesses) {
    const ir::Instruction& it = kernel[ids[0]];
    if (ids.size() > 1 || it.op != Op::store || regions.parent(ids[0]) != repeat || !kernel.is_buffer(memory) ||
        kernel.memories[memory].element_size != window_word || size_of(kernel, it) != window_word ||
        spreads[it.operands[0]] != Spread::wide || step_of(kernel, it.operands[0], repeat) != 1)
      continue;
    Trail& trail = trails[ids[0]] = {*counting};
    for (const std::uint32_t other : accesses | std::views::keys) {
      if (other != memory && kernel.is_buffer(other)) trail.used.insert(other);
    }
  }
  return trails;
}

}  // namespace anydev::codegen
