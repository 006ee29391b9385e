#include "codegen/llvm/cpu_windows.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>

#include "codegen/llvm/cpu_squares.hpp"

namespace anydev::codegen {
namespace {

using llvm::Value;

/// Whether the listed indices come round again after so many parts, as they do if a block's rows all read alike.
Value* repeats_every(AccessSite& s, unsigned period) {
  const auto listed = [&](std::uint64_t part) {
    return s.load(s.w.arithmetic.type(ir::Type::u32, s.lanes),
                  s.lane_of(0, ir::Type::u32, s.b.getInt64(part * s.lanes)));
  };
  return s.b.CreateNot(s.w.any(s.w.each_part([&](unsigned part) {
    Value* own = listed(part);
    return s.w.arithmetic.from_bits(s.b.CreateICmpNE(own, listed(part % period)));
  })));
}

}  // namespace

CpuWindows::CpuWindows(GroupWriter& writer, CpuFrame& frame, ReadAheads plan)
    : w_(writer), frame_(frame), plan_(std::move(plan)) {
  for (const ReadAhead& window : plan_.windows) {
    states_.push_back(
        {frame.reserve(std::uint64_t{window.bytes} * w_.grouping.width), w_.new_variable(w_.b.getInt64Ty())});
  }
}

void CpuWindows::enter(ir::Id loop) {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (plan_.windows[i].loop == loop) w_.b.CreateStore(w_.b.getInt64(plan_.windows[i].bytes), states_[i].position);
  }
}

void CpuWindows::try_window(AccessSite& s) {
  Builder& b = s.b;
  const ReadAheads::Place place = plan_.places.at(s.id);
  const ReadAhead& window = plan_.windows[place.window];
  const State& state = states_[place.window];
  const auto position = [&] { return b.CreateLoad(b.getInt64Ty(), state.position); };
  const auto is_good = [&] { return b.CreateICmpULE(position(), b.getInt64(window.bytes - window.span)); };

  if (s.id == window.first_load) {
    llvm::BasicBlock* ready = w_.new_block();
    b.CreateStore(
        window.loop == ir::no_id ? b.getInt64(window.bytes) : b.CreateAdd(position(), b.getInt64(window.step)),
        state.position);
    if (window.loop != ir::no_id) w_.jump_if(is_good(), ready);
    Value* can = s.lanes_fit(window.shift, llvm::divideCeil(window.bytes, s.memory.element_size));
    for (const std::uint32_t written : window.written) can = b.CreateAnd(can, frame_.are_apart(s.it.memory, written));
    w_.jump_if(b.CreateNot(can), ready);
    fill(s, window, state);
    w_.start_block(ready);
  }
  s.attempt(is_good(), true, [&] {
    Value* offset = b.getInt64(place.offset);
    if (window.loop != ir::no_id) offset = b.CreateAdd(position(), offset);
    return w_.each_part([&](unsigned part) { return read(s, state, offset, part); });
  });
}

void CpuWindows::fill(AccessSite& s, const ReadAhead& window, const State& state) {
  Builder& b = s.b;
  s.list_indices(window.shift);
  llvm::Type* piece = w_.arithmetic.type(ir::Type::f32, piece_words);
  const unsigned parts = w_.grouping.parts();
  const unsigned in_a_row = std::max(1U, w_.kernel.block[0] / s.lanes);
  Value* repeat = in_a_row < parts ? repeats_every(s, in_a_row) : b.getFalse();
  // A loop over the parts, since written out they would take long to compile.
  w_.count_up(b.getInt64(0), b.CreateSelect(repeat, b.getInt64(in_a_row), b.getInt64(parts)), [&](Value* part) {
    Value* first_lane = b.CreateMul(part, b.getInt64(s.lanes));
    llvm::SmallVector<Square, 4> squares(window.bytes / window_piece);
    for (unsigned row = 0; row < piece_words; ++row) {
      Lanes starts;
      for (unsigned lane = row; lane < s.lanes; lane += piece_words)
        starts.push_back(s.listed_element(b.CreateAdd(first_lane, b.getInt64(lane))));
      for (Value* start : starts) {
        if (window.is_read_once) frame_.prefetch(b.CreatePtrAdd(start, b.getInt64(row_lead)), Prefetch::to_first_level);
      }
      for (std::uint64_t i = 0; i < squares.size(); ++i) {
        Lanes pieces;
        for (Value* start : starts)
          pieces.push_back(s.load(piece, b.CreatePtrAdd(start, b.getInt64(i * window_piece - s.it.immediate))));
        squares[i].at(row) = pieces.size() == 1 ? pieces[0] : llvm::concatenateVectors(b, pieces);
      }
    }
    std::uint64_t word = 0;
    for (const Square& square : squares) {
      for (Value* column : transposed(b, square, s.lanes))
        s.store(column,
                b.CreateGEP(b.getInt32Ty(), word_address(state, b.getInt64(word++ * window_word), 0), first_lane));
    }
  });
  b.CreateStore(b.getInt64(0), state.position);
  if (in_a_row >= parts) return;

  llvm::BasicBlock* done = w_.new_block();
  w_.jump_if(b.CreateNot(repeat), done);
  llvm::Type* words = w_.arithmetic.type(ir::Type::u32, s.lanes);
  for (std::uint64_t offset = 0; offset < window.bytes; offset += window_word) {
    const auto at = [&](unsigned part) { return word_address(state, b.getInt64(offset), part); };
    for (unsigned part = in_a_row; part < parts; ++part) s.store(s.load(words, at(part % in_a_row)), at(part));
  }
  w_.start_block(done);
}

/// `offset` is a multiple of `window_word`.
Value* CpuWindows::word_address(const State& state, Value* offset, unsigned part) {
  Builder& b = w_.b;
  return b.CreatePtrAdd(frame_.scratch_at(state.rows + std::uint64_t{part} * w_.grouping.lanes * window_word),
                        b.CreateMul(offset, b.getInt64(w_.grouping.width)));
}

Value* CpuWindows::read(AccessSite& s, const State& state, Value* offset, unsigned part) {
  Builder& b = s.b;
  if (s.size == window_word) return s.load(s.vector_type(), word_address(state, offset, part));
  const auto words = [&](Value* at) {
    return s.load(w_.arithmetic.type(ir::Type::u32, s.lanes), word_address(state, at, part));
  };
  if (s.size > window_word) {
    return b.CreateBitCast(b.CreateShuffleVector(words(offset), words(b.CreateAdd(offset, b.getInt64(window_word))),
                                                 llvm::createInterleaveMask(s.lanes, 2)),
                           s.vector_type());
  }
  Value* within = b.CreateAnd(offset, window_word - 1);
  Value* bits = b.CreateVectorSplat(s.lanes, b.CreateTrunc(b.CreateShl(within, 3), b.getInt32Ty()));
  return b.CreateTrunc(b.CreateLShr(words(b.CreateSub(offset, within)), bits), s.vector_type());
}

}  // namespace anydev::codegen
