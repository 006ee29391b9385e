#include "codegen/llvm/cpu_strided.hpp"

#include <llvm/IR/IntrinsicsX86.h>

#include <cstdlib>

namespace anydev::codegen {
namespace {

using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

/// In elements, so that the distance across a group cannot overflow.
constexpr std::int64_t longest_step = 1 << 24;

Value* past(AccessSite& s, Value* address, std::int64_t bytes) {
  return s.b.CreatePtrAdd(address, s.b.getInt64(static_cast<std::uint64_t>(bytes)));
}

bool has_masked_stores(const AccessSite& s) { return s.w.target.machine == Machine::x86_64_v4; }

/// AVX2's are slow on AMD, so they are only for a group that has some lane masked off.
bool has_slow_masked_stores(const AccessSite& s) { return s.w.target.machine == Machine::x86_64_v3 && s.size >= 4; }

bool interleaves(const AccessSite& s, std::int64_t step, std::int64_t widest = widest_interleave) {
  return step % s.size == 0 && step != 0 && std::abs(step) <= widest * s.size;
}

/// Whether lanes that are `step` bytes apart can be moved a vector at a time.
bool can_step(const AccessSite& s, std::int64_t step) {
  // A masked store that takes two lanes still beats a scatter.
  const std::int64_t widest = std::max<std::int64_t>(widest_interleave, s.lanes / 2);
  return s.it.op == Op::load || std::abs(step) == s.size || (interleaves(s, step, widest) && has_masked_stores(s));
}

/// No other thread of the host sees shared or local memory, so there a store can write back what it must not change.
bool blends(const AccessSite& s) { return s.memory.space != ir::Space::buffer; }

Value* can_mask(AccessSite& s) {
  return s.it.op == Op::load || blends(s) || has_masked_stores(s) ? s.b.getTrue() : s.all_active();
}

/// The vectors that cover a part's lanes without passing either end: the last one overlaps the one before.
struct Cover {
  /// From lane 0, in elements.
  std::int64_t start;
  /// For each lane, its place in this vector, or -1.
  llvm::SmallVector<int, 16> places;
};

std::vector<Cover> covers(const AccessSite& s, std::int64_t step) {
  const std::int64_t stride = step / s.size;
  const std::int64_t count = s.lanes;
  const std::int64_t lowest = std::min<std::int64_t>(0, stride * (count - 1));
  const std::int64_t covered = std::abs(stride) * (count - 1) + 1;
  std::vector<Cover> found;
  for (std::int64_t from = 0; from < covered; from += count) {
    Cover& cover = found.emplace_back(Cover{lowest + std::min(from, covered - count), {}});
    for (std::int64_t lane = 0; lane < count; ++lane) {
      const std::int64_t at = lane * stride;
      cover.places.push_back(at >= lowest + from && at < lowest + from + count ? static_cast<int>(at - cover.start)
                                                                               : -1);
    }
  }
  return found;
}

Value* load_part(AccessSite& s, Value* first_lane, std::int64_t step) {
  if (step == s.size) return s.load(s.vector_type(), first_lane);
  if (!interleaves(s, step)) return s.load_each_lane([&](unsigned lane) { return past(s, first_lane, step * lane); });
  Value* part = llvm::Constant::getNullValue(s.vector_type());
  for (const Cover& cover : covers(s, step)) {
    llvm::SmallVector<int, 16> sources;
    for (unsigned lane = 0; lane < s.lanes; ++lane)
      sources.push_back(cover.places[lane] < 0 ? static_cast<int>(s.lanes + lane) : cover.places[lane]);
    part = s.b.CreateShuffleVector(s.load(s.vector_type(), past(s, first_lane, cover.start * s.size)), part, sources);
  }
  return part;
}

void store_part(AccessSite& s, Value* first_lane, std::int64_t step, Value* part, Value* mask, bool masks) {
  const bool dense = std::abs(step) == s.size;
  for (const Cover& cover : covers(s, step)) {
    llvm::SmallVector<int, 16> sources(s.lanes, static_cast<int>(s.lanes));
    for (unsigned lane = 0; lane < s.lanes; ++lane) {
      if (cover.places[lane] >= 0) sources[static_cast<std::size_t>(cover.places[lane])] = static_cast<int>(lane);
    }
    const auto spread = [&](Value* vector) {
      return s.b.CreateShuffleVector(vector, llvm::Constant::getNullValue(vector->getType()), sources);
    };
    Value* address = past(s, first_lane, cover.start * s.size);
    Value* written = s.w.arithmetic.to_bits(spread(mask));
    if (dense && s.partial && blends(s)) {
      s.store(s.b.CreateSelect(written, spread(part), s.load(s.vector_type(), address)), address);
    } else if (!dense || (s.partial && masks)) {
      s.b.CreateMaskedStore(spread(part), address, llvm::Align(1), written);
    } else {
      s.store(spread(part), address);
    }
  }
}

Lanes move_parts(AccessSite& s, std::int64_t step, llvm::function_ref<Value*(unsigned part)> address_of, bool masks) {
  if (s.it.op == Op::load) return s.w.each_part([&](unsigned part) { return load_part(s, address_of(part), step); });
  const Lanes mask = s.w.mask(s.id);
  for (unsigned part = 0; part < mask.size(); ++part)
    store_part(s, address_of(part), step, s.w.vector(s.it.operands[1], part), mask[part], masks);
  return {};
}

/// Whether one instruction can give each lane any element of a loaded vector.
bool can_permute(const AccessSite& s) {
  return s.it.op == Op::load && s.memory.element_size == 4 && s.size == 4 && s.lanes >= 8;
}

Value* permute(AccessSite& s, Value* address, Value* places) {
  llvm::Type* words = s.w.arithmetic.type(ir::Type::u32, s.lanes);
  const auto instruction = s.lanes == 16 ? llvm::Intrinsic::x86_avx512_permvar_si_512 : llvm::Intrinsic::x86_avx2_permd;
  return s.b.CreateBitCast(
      s.b.CreateIntrinsic(instruction, {}, {s.load(words, address), s.b.CreateTrunc(places, words)}), s.vector_type());
}

/// A buffer this large would pass through the caches anyway.
constexpr std::uint64_t least_streamed = 64 << 20;

}  // namespace

void try_streaming(AccessSite& s) {
  constexpr std::int64_t line = 64;
  GroupWriter& w = s.w;
  Builder& b = s.b;
  if (s.it.op != Op::store || s.lanes == 1 || w.divergence.varies(s.index) || w.divergence.shape(s.index).stride != 1 ||
      s.memory.element_size != s.size)
    return;
  if (w.target.machine == Machine::neon || s.lanes * s.size < 16 || w.grouping.width * s.size < line ||
      w.run_length(s.index) != w.grouping.width || !s.frame.is_only_used_by(s.it.memory, Op::store))
    return;
  Value* first = s.element(s.widen(w.scalar(s.index)));
  Value* pays = b.CreateICmpUGE(s.length, b.getInt64(least_streamed / static_cast<std::uint64_t>(s.size)));
  BasicBlock* otherwise = w.new_block();
  w.jump_if(b.CreateNot(b.CreateAnd(pays, s.frame.is_apart_from_all(s.it.memory))), otherwise);
  Value* aligned = b.CreateIsNull(b.CreateAnd(b.CreatePtrToInt(first, b.getInt64Ty()), line - 1));
  s.attempt(b.CreateAnd(b.CreateAnd(s.index_fits(1), aligned), s.all_active()), true, [&] {
    for (unsigned part = 0; part < w.grouping.parts(); ++part) {
      const std::int64_t bytes = s.lanes * s.size;
      b.CreateAlignedStore(w.vector(s.it.operands[1], part), past(s, first, part * bytes),
                           llvm::Align(static_cast<std::uint64_t>(std::min(bytes, line))))
          ->setMetadata(llvm::LLVMContext::MD_nontemporal,
                        llvm::MDNode::get(b.getContext(), llvm::ConstantAsMetadata::get(b.getInt32(1))));
    }
    s.frame.note_streaming();
    return Lanes();
  });
  w.start_block(otherwise);
}

bool try_linear(AccessSite& s) {
  GroupWriter& w = s.w;
  Builder& b = s.b;
  const std::int64_t stride = ir::as_signed(s.index_type, w.divergence.shape(s.index).stride);
  if (stride > longest_step || stride < -longest_step || (s.is_local && stride != 0)) return false;
  if (s.it.op == Op::store && !s.is_local && w.divergence.is_group_uniform(s.index) &&
      w.divergence.is_group_uniform(s.it.operands[1])) {
    s.attempt(s.index_fits(0), true, [&] {
      s.store(w.scalar(s.it.operands[1]), s.element(s.widen(w.scalar(s.index))));
      return Lanes();
    });
    return true;
  }
  const std::int64_t step = s.is_local ? s.size : stride * s.memory.element_size;
  if (!can_step(s, step)) return false;
  const unsigned run = w.run_length(s.index);
  // Some lane is active and in range, so the others are within the frame's margin, where they do no harm.
  const bool near = s.it.in_range && blends(s) && run == w.grouping.width && interleaves(s, step);
  const auto address_of = [&](unsigned part) {
    const unsigned lane = part * s.lanes;
    Value* first = s.element(b.CreateIntCast(w.scalar(s.index, lane / run * run), b.getInt64Ty(), near),
                             b.getInt64(lane - lane % run));
    return past(s, first, step * (lane % run));
  };
  Value* fits = near ? b.getTrue() : s.index_fits(stride);
  Value* whole = can_mask(s);
  s.attempt(b.CreateAnd(fits, whole), true, [&] { return move_parts(s, step, address_of, has_masked_stores(s)); });
  if (!s.is_settled() && !llvm::isa<llvm::Constant>(whole) && has_slow_masked_stores(s))
    s.attempt(fits, true, [&] { return move_parts(s, step, address_of, true); });
  return true;
}

void try_nearby(AccessSite& s, bool mostly_equal) {
  GroupWriter& w = s.w;
  Builder& b = s.b;
  const std::int64_t stride = mostly_equal && s.it.op == Op::load ? 0 : 1;
  const std::int64_t step = stride * s.memory.element_size;
  if (!can_step(s, step)) return;
  const bool permutes = stride != 0 && can_permute(s);
  const Lanes firsts =
      w.each_part([&](unsigned part) { return b.CreateExtractElement(w.vector(s.index, part), std::uint64_t{0}); });
  const Lanes places = w.each_part(
      [&](unsigned part) { return b.CreateSub(w.vector(s.index, part), b.CreateVectorSplat(s.lanes, firsts[part])); });
  Value* holds = s.no_active_lane([&](Value*, unsigned part) {
    return permutes ? b.CreateICmpUGE(places[part], w.arithmetic.constant(s.index_type, s.lanes, s.lanes))
                    : b.CreateICmpNE(places[part], w.ramp(s.index_type, static_cast<std::uint64_t>(stride)));
  });
  for (Value* first : firsts) holds = b.CreateAnd(holds, s.run_fits(first, stride, s.lanes));
  s.attempt(b.CreateAnd(holds, can_mask(s)), false, [&] {
    const auto address_of = [&](unsigned part) { return s.element(s.widen(firsts[part])); };
    if (!permutes) return move_parts(s, step, address_of, has_masked_stores(s));
    return w.each_part([&](unsigned part) { return permute(s, address_of(part), places[part]); });
  });
}

}  // namespace anydev::codegen
