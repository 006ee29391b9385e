#include "codegen/llvm/cpu_records.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>

#include "codegen/llvm/cpu_squares.hpp"
#include "codegen/llvm/index_step.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using llvm::Value;

/// In elements, from one store's index to another's.
std::int64_t distance(const ir::Kernel& kernel, Id from, Id to) {
  return split_index(kernel, kernel[to].operands[0]).second - split_index(kernel, kernel[from].operands[0]).second;
}

void store_interleaved(AccessSite& s, const std::vector<Id>& stores) {
  const ir::Kernel& kernel = s.w.kernel;
  Builder& b = s.b;
  const ir::Instruction& lowest = kernel[stores.front()];
  for (unsigned part = 0; part < s.w.grouping.parts(); ++part) {
    Lanes fields;
    for (const Id store : stores)
      fields.push_back(b.CreateBitCast(s.w.vector(kernel[store].operands[1], part), s.vector_type()));
    const auto order = llvm::createInterleaveMask(s.lanes, static_cast<unsigned>(stores.size()));
    Value* start = s.element(s.widen(s.w.scalar(lowest.operands[0], part * s.lanes)));
    s.store(b.CreateShuffleVector(llvm::concatenateVectors(b, fields), order),
            b.CreatePtrAdd(start, b.getInt64(lowest.immediate - s.it.immediate)));
  }
}

void store_by_thread(AccessSite& s, const std::vector<Id>& stores) {
  const ir::Kernel& kernel = s.w.kernel;
  s.list_indices(distance(kernel, s.id, stores.front()));
  for (unsigned part = 0; part < s.w.grouping.parts(); ++part) {
    Lanes words;
    for (const Id store : stores) words.push_back(s.w.vector(kernel[store].operands[1], part));
    store_words(s, s.b.getInt64(std::uint64_t{part} * s.lanes), words,
                kernel[stores.front()].immediate - s.it.immediate);
  }
}

}  // namespace

void store_words(AccessSite& s, Value* first_lane, const Lanes& words, std::uint64_t offset) {
  Builder& b = s.b;
  // By their offsets. The last overlaps the one before, if the words do not go evenly.
  std::vector<std::pair<std::uint64_t, Square>> squares;
  for (std::size_t next = 0; next < words.size(); next += piece_words) {
    const std::size_t first = std::min(next, words.size() - piece_words);
    Square rows{};
    for (unsigned row = 0; row < piece_words; ++row)
      rows.at(row) = b.CreateBitCast(words[first + row], s.w.arithmetic.type(ir::Type::f32, s.lanes));
    squares.emplace_back(offset + first * window_word, transposed(b, rows, s.lanes));
  }
  for (unsigned lane = 0; lane < s.lanes; ++lane) {
    Value* start = s.listed_element(b.CreateAdd(first_lane, b.getInt64(lane)));
    const auto own = llvm::createSequentialMask(lane - lane % piece_words, piece_words, 0);
    for (const auto& [bytes, square] : squares)
      s.store(b.CreateShuffleVector(square.at(lane % piece_words), own), b.CreatePtrAdd(start, b.getInt64(bytes)));
  }
}

CpuRecords::CpuRecords(std::vector<WriteBehind> plan) : plan_(std::move(plan)), holds_(plan_.size()) {
  for (std::size_t i = 0; i < plan_.size(); ++i) {
    for (const Id store : plan_[i].stores) records_[store] = i;
  }
}

void CpuRecords::try_holding_back(AccessSite& s) {
  const auto& [stores, used, is_interleaved] = plan_[records_.at(s.id)];
  Value*& holds = holds_[records_.at(s.id)];
  if (s.id == std::ranges::min(stores)) {
    const auto elements = static_cast<std::uint64_t>(distance(s.w.kernel, stores.front(), stores.back())) + 1;
    holds = s.b.CreateAnd(s.all_active(), s.lanes_fit(distance(s.w.kernel, s.id, stores.front()), elements));
    for (const std::uint32_t other : used) holds = s.b.CreateAnd(holds, s.frame.are_apart(s.it.memory, other));
  }
  s.attempt(holds, true, [&] {
    if (s.id == std::ranges::max(stores)) (is_interleaved ? store_interleaved : store_by_thread)(s, stores);
    return Lanes();
  });
}

}  // namespace anydev::codegen
