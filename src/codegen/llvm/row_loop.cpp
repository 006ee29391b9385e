#include "codegen/llvm/row_loop.hpp"

#include <algorithm>
#include <ranges>

#include "codegen/llvm/index_step.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;

constexpr Id longest_row_loop = 160;

bool find_accesses(const ir::Kernel& kernel, RowLoop& loop) {
  for (Id id = loop.repeat + 1; id < loop.leave; ++id) {
    const ir::Instruction& it = kernel[id];
    if (stays_in_turn(it, loop.repeat)) continue;
    if (it.op != Op::load && it.op != Op::store) return false;
    const ir::Memory& memory = kernel.memories[it.memory];
    const std::optional<std::uint64_t> step = step_of(kernel, it.operands[0], loop.repeat);
    const bool goes_back = step == ir::all_ones(kernel[it.operands[0]].type);
    const bool moves = (step == 1 || goes_back) && memory.element_size == ir::byte_size(kernel.accessed_type(it));
    const bool stays = step == 0 && it.op == Op::load;
    if (memory.space == ir::Space::local || (!moves && !stays)) return false;
    loop.accesses[id] = goes_back ? -1 : static_cast<int>(moves);
  }
  return true;
}

/// Whether no turn touches what another stores, given what is added to `apart` and `equal`.
bool find_independence(const ir::Kernel& kernel, RowLoop& loop) {
  const auto accesses = loop.accesses | std::views::keys;
  for (const auto [first, second] : std::views::cartesian_product(accesses, accesses)) {
    const ir::Instruction& store = kernel[first];
    const ir::Instruction& other = kernel[second];
    if (store.op != Op::store) continue;
    if (other.memory == store.memory) {
      const auto [base, constant] = split_index(kernel, store.operands[0]);
      const auto [other_base, other_constant] = split_index(kernel, other.operands[0]);
      if (loop.accesses.at(first) != loop.accesses.at(second) || (base == other_base && constant != other_constant))
        return false;
      // Two branches may each work out the same index.
      if (other.operands[0] != store.operands[0]) loop.equal.insert(std::minmax(store.operands[0], other.operands[0]));
    } else if (kernel.is_buffer(store.memory) && kernel.is_buffer(other.memory)) {
      bool& may_be_one = loop.apart.try_emplace(std::minmax(store.memory, other.memory), true).first->second;
      may_be_one &= other.operands[0] == store.operands[0] &&
                    kernel.memories[other.memory].element_size == kernel.memories[store.memory].element_size;
    }
  }
  return true;
}

bool is_total(const ir::Kernel& kernel, const RowLoop& loop, Id phi) {
  const Id next = kernel[phi].operands[1];
  const auto uses_of = [&](Id value) {
    std::ptrdiff_t uses = 0;
    for (Id id = loop.repeat + 1; id <= loop.leave; ++id) uses += std::ranges::count(kernel[id].operands, value);
    return uses;
  };
  constexpr std::array in_any_order{Op::add, Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor};
  return ir::is_integer(kernel[phi].type) && std::ranges::contains(in_any_order, kernel[next].op) &&
         std::ranges::contains(kernel[next].operands, phi) && uses_of(phi) == 1 && uses_of(next) == 1;
}

/// Whether totals are all that the loop carries, and all that it hands on.
bool find_totals(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence, RowLoop& loop) {
  std::vector<Id> totals = regions.phis(loop.repeat);
  std::erase(totals, loop.counter);
  const auto next_of = [&](Id phi) { return kernel[phi].operands[1]; };
  const auto can_be_split = [&](Id phi) { return is_total(kernel, loop, phi) && divergence.varies(next_of(phi)); };
  const auto takes_a_total = [&](Id result) {
    const Id handed_on = kernel[result].operands[kernel[loop.leave].immediate];
    return handed_on < loop.repeat || std::ranges::contains(totals, handed_on, next_of);
  };
  loop.is_whole = std::ranges::all_of(totals, can_be_split) &&
                  std::ranges::all_of(regions.phis(kernel[loop.leave].link), takes_a_total);
  if (loop.is_whole) loop.totals = std::move(totals);
  return loop.is_whole;
}

/// Whether the stores need nothing that the loop carries, and overwrite nothing that it reads.
bool can_store_ahead(const ir::Kernel& kernel, const RowLoop& loop) {
  std::set<Id> carried;
  std::set<std::uint32_t> read;
  for (Id id = loop.repeat + 1; id < loop.leave; ++id) {
    const ir::Instruction& it = kernel[id];
    if (kernel.is_carried(id) ? id != loop.counter
                              : std::ranges::any_of(it.operands, [&](Id operand) { return carried.contains(operand); }))
      carried.insert(id);
    if ((it.op == Op::store || it.op == Op::leave) && carried.contains(id)) return false;
    if (it.op == Op::load) read.insert(it.memory);
    if (it.op == Op::store && read.contains(it.memory)) return false;
  }
  return loop.has_stores(kernel);
}

}  // namespace

bool RowLoop::has_stores(const ir::Kernel& kernel) const {
  return std::ranges::contains(&kernel[repeat], &kernel[leave], Op::store, &ir::Instruction::op);
}

std::optional<RowLoop> find_row_loop(const ir::Kernel& kernel, const ir::Regions& regions, const Divergence& divergence,
                                     const std::vector<Spread>& spreads, Id repeat) {
  const std::optional<Counting> counting = find_counting(kernel, regions, repeat, longest_row_loop);
  if (!counting || counting->step != 1) return std::nullopt;
  RowLoop loop{*counting, repeat, regions.end(repeat) - 1};
  const auto has_rows_apart = [&](const auto& access) {
    return access.second != 0 && spreads[kernel[access.first].operands[0]] == Spread::wide;
  };
  const bool found = find_accesses(kernel, loop) && std::ranges::any_of(loop.accesses, has_rows_apart) &&
                     find_independence(kernel, loop) &&
                     (find_totals(kernel, regions, divergence, loop) || can_store_ahead(kernel, loop));
  return found ? std::optional(std::move(loop)) : std::nullopt;
}

}  // namespace anydev::codegen
