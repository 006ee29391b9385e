#include "codegen/llvm/cpu_frame.hpp"

#include <cstddef>

#include "codegen/cpu_abi.hpp"

namespace anydev::codegen {
namespace {

using llvm::Value;

constexpr unsigned temporary_count = 4;
static_assert(temporary_count >= widest_interleave, "the temporaries are the margin before the arrays");
constexpr std::uint64_t cache_line = 64;

}  // namespace

CpuFrame::CpuFrame(GroupWriter& writer, Value* launch, Value* scratch_memory)
    : scratch(scratch_memory),
      w_(writer),
      launch_(launch),
      scalars_(load_field(writer.b.getPtrTy(), launch, offsetof(CpuLaunch, scalars))),
      used_(sizeof(CpuScratchHeader)),
      temporaries_(reserve(sizeof(double) * temporary_count * writer.grouping.width)) {
  Builder& b = w_.b;
  for (std::size_t axis = 0; axis < block_counts_.size(); ++axis) {
    block_counts_.at(axis) =
        load_field(b.getInt32Ty(), launch, offsetof(CpuLaunch, blocks) + axis * sizeof(std::uint32_t));
  }
  Value* buffers = load_field(b.getPtrTy(), launch, offsetof(CpuLaunch, buffers));
  for (const ir::Memory& memory : w_.kernel.memories) {
    if (memory.space == ir::Space::buffer) {
      const std::uint64_t binding = arrays_.size() * sizeof(CpuBuffer);
      arrays_.push_back({load_field(b.getPtrTy(), buffers, binding + offsetof(CpuBuffer, data)),
                         load_field(b.getInt64Ty(), buffers, binding + offsetof(CpuBuffer, count)), 0});
      continue;
    }
    std::uint64_t bytes = std::uint64_t{memory.count} * memory.element_size;
    if (memory.space == ir::Space::local)
      bytes *= std::uint64_t{w_.grouping.width} * (local_bytes_per_group(memory) != 0 ? w_.grouping.groups : 1);
    arrays_.push_back({nullptr, b.getInt64(memory.count), reserve(bytes)});
  }
  reserve(sizeof(double) * widest_interleave * w_.grouping.width);
  for (const ir::Instruction& it : w_.kernel.code) {
    fenced_ |= it.op == ir::Op::fence;
    if (ir::is_access(it.op) && arrays_[it.memory].data != nullptr) arrays_[it.memory].uses.insert(it.op);
  }
}

Value* CpuFrame::load_field(llvm::Type* type, Value* base, std::uint64_t offset) {
  llvm::LoadInst* load = w_.b.CreateAlignedLoad(type, w_.b.CreatePtrAdd(base, w_.b.getInt64(offset)), llvm::Align(1));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(type->getContext(), {}));
  return load;
}

Value* CpuFrame::argument(const ir::Instruction& instruction) {
  // At the function's start, where no loop or branch is in the way.
  const Builder::InsertPointGuard guard(w_.b);
  w_.b.SetInsertPoint(llvm::cast<llvm::Instruction>(scalars_)->getNextNode());
  return load_field(w_.arithmetic.type(instruction.type), scalars_, instruction.immediate);
}

/// 0 if each group is done before the next starts, so that all can use the same memory.
std::uint64_t CpuFrame::local_bytes_per_group(const ir::Memory& memory) const {
  return w_.divergence.is_block_level(0) ? std::uint64_t{memory.count} * memory.element_size * w_.grouping.width : 0;
}

Value* CpuFrame::address(std::uint32_t memory) {
  const ir::Memory& array = w_.kernel.memories[memory];
  if (array.space == ir::Space::buffer) return arrays_[memory].data;
  return scratch_for_group(arrays_[memory].offset, array.space == ir::Space::local ? local_bytes_per_group(array) : 0);
}

Value* CpuFrame::are_apart(std::uint32_t first, std::uint32_t second) {
  Builder& b = w_.b;
  const auto ends_before = [&](std::uint32_t lower, std::uint32_t upper) {
    Value* bytes = b.CreateMul(length(lower), b.getInt64(w_.kernel.memories[lower].element_size));
    return b.CreateICmpULE(b.CreatePtrAdd(address(lower), bytes), address(upper));
  };
  return b.CreateOr(ends_before(first, second), ends_before(second, first));
}

Value* CpuFrame::is_apart_from_all(std::uint32_t buffer) {
  Value* apart = w_.b.getTrue();
  const std::uint32_t buffers = w_.kernel.buffer_count();
  for (std::uint32_t other = 0; other < buffers; ++other) {
    if (other != buffer) apart = w_.b.CreateAnd(apart, are_apart(buffer, other));
  }
  return apart;
}

std::uint64_t CpuFrame::reserve(std::uint64_t bytes) {
  return std::exchange(used_, used_ + llvm::alignTo(bytes, cache_line));
}

Value* CpuFrame::scratch_at(std::uint64_t offset) { return w_.b.CreatePtrAdd(scratch, w_.b.getInt64(offset)); }

Value* CpuFrame::scratch_for_group(std::uint64_t offset, std::uint64_t bytes_per_group) {
  Builder& b = w_.b;
  return b.CreatePtrAdd(b.CreatePtrAdd(scratch, b.CreateMul(group, b.getInt64(bytes_per_group))), b.getInt64(offset));
}

Value* CpuFrame::temporary(unsigned number) {
  return scratch_at(temporaries_ + sizeof(double) * number * w_.grouping.width);
}

void CpuFrame::print(ir::Id id) {
  Builder& b = w_.b;
  const ir::Instruction& it = w_.kernel[id];
  const std::uint64_t values = reserve(sizeof(std::uint64_t) * w_.grouping.width * it.operands.size());
  std::uint64_t offset = values;
  for (const ir::Id operand : it.operands) {
    for (unsigned part = 0; part < w_.grouping.parts(); ++part, offset += sizeof(std::uint64_t) * w_.grouping.lanes) {
      Value* lanes = w_.vector(operand, part);
      Value* bits =
          b.CreateBitCast(lanes, llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(lanes->getType())));
      b.CreateAlignedStore(b.CreateZExt(bits, w_.arithmetic.type(ir::Type::u64, w_.grouping.lanes)), scratch_at(offset),
                           llvm::Align(1));
    }
  }
  auto* type = llvm::FunctionType::get(
      b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty(), b.getPtrTy(), b.getInt64Ty()}, false);
  b.CreateCall(
      type, load_field(b.getPtrTy(), launch_, offsetof(CpuLaunch, print)),
      {launch_, b.getInt64(it.immediate), w_.pack(w_.mask(id)), scratch_at(values), b.getInt64(w_.grouping.width)});
}

void CpuFrame::record_fault(Value* site_plus_one, Value* index) {
  Builder& b = w_.b;
  Value* site_field = scratch_at(offsetof(CpuScratchHeader, fault_site_plus_one));
  Value* index_field = scratch_at(offsetof(CpuScratchHeader, fault_index));
  Value* earlier = b.CreateLoad(b.getInt64Ty(), site_field);
  Value* is_first = b.CreateIsNull(earlier);
  b.CreateStore(b.CreateSelect(is_first, site_plus_one, earlier), site_field);
  b.CreateStore(b.CreateSelect(is_first, index, b.CreateLoad(b.getInt64Ty(), index_field)), index_field);
}

void CpuFrame::note_streaming() {
  w_.b.CreateStore(w_.b.getInt64(1), scratch_at(offsetof(CpuScratchHeader, streamed)));
}

Value* CpuFrame::address_of_zero() { return scratch_at(offsetof(CpuScratchHeader, zero)); }

void CpuFrame::prefetch(Value* address, Prefetch kind) {
  Builder& b = w_.b;
  b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                    {address, b.getInt32(kind == Prefetch::to_write ? 1 : 0),
                     b.getInt32(kind == Prefetch::to_second_level ? 2 : 3), b.getInt32(1)});
}

}  // namespace anydev::codegen
