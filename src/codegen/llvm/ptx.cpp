// A GPU keeps its own threads in step, so to the group writer it is a machine with groups of one thread.

#include "codegen/llvm/ptx.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "codegen/array_layout.hpp"
#include "codegen/llvm/atomic.hpp"
#include "codegen/llvm/group_writer.hpp"
#include "codegen/llvm/ptx_matrix.hpp"
#include "codegen/ptx_abi.hpp"
#include "ir/group_product.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

constexpr unsigned global_space = 1;
constexpr unsigned shared_space = 3;

std::uint64_t scalars_offset(const ir::Kernel& kernel) {
  return sizeof(PtxHeader) + kernel.buffer_count() * sizeof(PtxBuffer);
}

/// The last place that a thread passes before any access to a buffer, outside innermost loops. `no_id` if it has none.
Id find_start_of_accesses(const ir::Kernel& kernel, const ir::Regions& regions) {
  Id start = ir::no_id;
  for (Id id = 0; id < kernel.size(); ++id) {
    const ir::Instruction& it = kernel[id];
    const bool uses_memory = ir::is_access(it.op) || it.op == Op::start_copy;
    if (!uses_memory || !kernel.is_buffer(it.memory)) continue;
    if (start == ir::no_id) start = id;
    while (regions.end(regions.parent(start)) < id) start = regions.parent(start);
  }
  const Id loop = start == ir::no_id ? ir::no_id : regions.loop_around(start);
  return loop != ir::no_id && regions.is_innermost_loop(loop) ? loop : start;
}

class PtxWriter final : public GroupWriter {
 public:
  PtxWriter(const ir::Kernel& ssa, Target machine, llvm::Function& function)
      : GroupWriter(ssa, machine, {}, function),
        module_(*function.getParent()),
        parameter_(function.getArg(0)),
        warps_(ssa, regions, {ir::warp_size, ir::warp_size, 1, ssa.block_size() % ir::warp_size != 0}),
        faulted_(new_variable(b.getInt1Ty())) {
    b.CreateStore(b.getFalse(), faulted_);
    find_arrays();
    BasicBlock* done = new_block();
    write(0, kernel.size(), done);
    // Also for threads that made no access, or this kernel could end before the one ahead.
    if (target.capability >= 90) ordering("griddepcontrol.wait;");
    jump_if(b.CreateNot(b.CreateLoad(b.getInt1Ty(), faulted_)), done);
    b.CreateStore(parameter(b.getInt64Ty(), offsetof(PtxHeader, fault_code)),
                  parameter(b.getPtrTy(global_space), offsetof(PtxHeader, fault_address)));
    b.CreateBr(done);
    b.SetInsertPoint(done);
    b.CreateRetVoid();
    // The driver would allocate and clear them as it loads the kernel.
    for (llvm::GlobalVariable* spare : {zeros_, sink_}) {
      if (spare->use_empty()) spare->eraseFromParent();
    }
  }

 private:
  struct Array {
    Value* data;
    Value* length;
  };

  Value* call(intrinsic::ID id, llvm::ArrayRef<Value*> arguments = {}) { return b.CreateIntrinsic(id, {}, arguments); }

  Value* parameter(llvm::Type* type, std::uint64_t offset) {
    return b.CreateAlignedLoad(type, b.CreatePtrAdd(parameter_, b.getInt64(offset)),
                               llvm::commonAlignment(llvm::Align(8), offset));
  }

  llvm::GlobalVariable* new_global(std::uint64_t bytes, unsigned space) {
    auto* type = llvm::ArrayType::get(b.getInt8Ty(), bytes);
    const bool dynamic = space == shared_space;
    auto* global = new llvm::GlobalVariable(
        module_, type, false, dynamic ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage,
        dynamic ? nullptr : llvm::Constant::getNullValue(type), "memory" + llvm::Twine(module_.global_size()), nullptr,
        llvm::GlobalValue::NotThreadLocal, space);
    global->setAlignment(llvm::Align(dynamic && has_groups_ ? ir::swizzled_bytes : 16));
    return global;
  }

  void find_arrays() {
    std::uint64_t largest_element = 1;
    for (const ir::Memory& memory : kernel.memories) {
      const std::uint64_t binding = sizeof(PtxHeader) + arrays_.size() * sizeof(PtxBuffer);
      Array& array = arrays_.emplace_back(Array{nullptr, b.getInt64(memory.count)});
      if (memory.space == ir::Space::local)
        array.data = new_variable(llvm::ArrayType::get(arithmetic.type(memory.type), memory.count));
      if (memory.space != ir::Space::buffer) continue;
      array = {parameter(b.getPtrTy(global_space), binding + offsetof(PtxBuffer, address)),
               parameter(b.getInt64Ty(), binding + offsetof(PtxBuffer, count))};
      largest_element = std::max<std::uint64_t>(largest_element, memory.element_size);
    }
    zeros_ = new_global(largest_element, global_space);
    sink_ = new_global(largest_element, global_space);

    Value* shared = new_global(0, shared_space);
    for (const auto [memory, offset] : lay_out_arrays(kernel)) {
      if (kernel.memories[memory].space == ir::Space::shared)
        arrays_[memory].data = b.CreatePtrAdd(shared, b.getInt64(offset));
    }
  }

  Lanes write_for_machine(Id id) override {
    const ir::Instruction& it = kernel[id];
    if (ir::is_access(it.op)) return {access(id)};
    if (ir::is_matrix_operation(it.op)) return {on_matrix_units(it)};
    if (it.op == Op::group_product) return {group_product(id)};
    if (ir::is_warp_operation(it.op)) return {across_warp(id)};
    constexpr std::array block_index{intrinsic::nvvm_read_ptx_sreg_ctaid_x, intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                     intrinsic::nvvm_read_ptx_sreg_ctaid_z};
    constexpr std::array block_count{intrinsic::nvvm_read_ptx_sreg_nctaid_x, intrinsic::nvvm_read_ptx_sreg_nctaid_y,
                                     intrinsic::nvvm_read_ptx_sreg_nctaid_z};
    switch (it.op) {
      case Op::argument: return {parameter(arithmetic.type(it.type), scalars_offset(kernel) + it.immediate)};
      case Op::thread_rank: return {thread_rank()};
      case Op::block_index: return {call(block_index.at(it.immediate))};
      case Op::block_count: return {call(block_count.at(it.immediate))};
      case Op::length: return {b.CreateTrunc(arrays_[it.memory].length, arithmetic.type(it.type))};
      case Op::start_copy: return {start_copy(it)};
      case Op::end_batch: return {end_batch(id)};
      case Op::await_copies: return {call(intrinsic::nvvm_cp_async_wait_group, {b.getInt32(it.immediate)})};
      case Op::barrier: return {barrier()};
      default: return {call(it.immediate != 0 ? intrinsic::nvvm_membar_gl : intrinsic::nvvm_membar_cta)};
    }
  }

  /// For instructions that no access may be moved across.
  void ordering(const char* text) {
    b.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(b.getVoidTy(), false), text, "~{memory}", true));
  }

  /// A launch may start before the kernel ahead of it has ended: see `Context::launch`. Once that has, the next may.
  void before(Id id) override {
    if (id == start_of_accesses_ && target.capability >= 90)
      ordering("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;");
  }

  Value* barrier() {
    // Matrix units that read shared memory by themselves see a thread's stores only after this.
    if (has_groups_) ordering("fence.proxy.async.shared::cta;");
    return call(intrinsic::nvvm_barrier_cta_sync_aligned_all, {b.getInt32(0)});
  }

  Value* length_of(std::uint32_t memory) override { return arrays_[memory].length; }

  Value* thread_rank() {
    auto* rank = llvm::cast<llvm::CallInst>(call(intrinsic::nvvm_read_ptx_sreg_tid_x));
    rank->addRangeRetAttr({llvm::APInt(32, 0), llvm::APInt(32, kernel.block_size())});
    return rank;
  }

  Value* wide_index(Id index) {
    return b.CreateIntCast(scalar(index), b.getInt64Ty(), ir::is_signed(kernel[index].type));
  }

  Value* element_at(std::uint64_t memory, Value* index) {
    return b.CreateGEP(llvm::ArrayType::get(b.getInt8Ty(), kernel.memories[memory].element_size), arrays_[memory].data,
                       index);
  }

  Value* start_copy(const ir::Instruction& it) {
    return call(
        intrinsic::nvvm_cp_async_cg_shared_global_16_s,
        {element_at(it.immediate, wide_index(it.operands[1])), element_at(it.memory, wide_index(it.operands[0])),
         b.CreateSelect(scalar(it.operands[2]), b.getInt32(ir::copy_bytes), b.getInt32(0))});
  }

  Value* access(Id id) {
    const ir::Instruction& it = kernel[id];
    const ir::Memory& memory = kernel.memories[it.memory];
    const ir::Type type = kernel.accessed_type(it);
    Value* index = vouched_index(id) != nullptr ? vouched_index(id) : wide_index(it.operands[0]);
    Value* element = element_at(it.memory, index);
    const auto at = [&](Value* start) -> Value* {
      Value* field = b.CreatePtrAdd(start, b.getInt64(it.immediate));
      const llvm::Align alignment =
          llvm::commonAlignment(llvm::Align(ptx_alignment(memory.element_size)), it.immediate);
      if (it.op == Op::load) return b.CreateAlignedLoad(arithmetic.type(type), field, alignment);
      if (it.op == Op::store) return b.CreateAlignedStore(scalar(it.operands[1]), field, alignment);
      return write_atomic(b, it, field, {scalar(it.operands[1]), scalar(it.operands.back())});
    };
    if (!kernel.options.checked || is_in_range(id)) return at(element);

    Value* fits = b.CreateICmpULT(index, arrays_[it.memory].length);
    b.CreateStore(b.CreateOr(b.CreateLoad(b.getInt1Ty(), faulted_), b.CreateNot(fits)), faulted_);
    // A branch for each field of a struct would keep them from being moved as one vector.
    if (it.op <= Op::store && memory.element_size > ir::byte_size(type))
      return at(b.CreateSelect(fits, element, it.op == Op::load ? zeros_ : sink_));

    BasicBlock* before = b.GetInsertBlock();
    BasicBlock* after = new_block();
    jump_if(b.CreateNot(fits), after);
    Value* result = at(element);
    BasicBlock* made = b.GetInsertBlock();
    b.CreateBr(after);
    b.SetInsertPoint(after);
    if (it.op == Op::store) return nullptr;
    llvm::PHINode* merged = b.CreatePHI(result->getType(), 2);
    merged->addIncoming(arithmetic.constant(type, 0), before);
    merged->addIncoming(result, made);
    return merged;
  }

  Value* ballot(Value* condition) { return call(intrinsic::nvvm_vote_ballot_sync, {b.getInt32(~0U), condition}); }

  Value* shuffle(Value* value, Value* lane) {
    const auto word = [&](Value* bits) {
      return call(intrinsic::nvvm_shfl_sync_idx_i32, {b.getInt32(~0U), bits, lane, b.getInt32(ir::warp_size - 1)});
    };
    llvm::Type* type = value->getType();
    if (type->getScalarSizeInBits() == 32) return b.CreateBitCast(word(b.CreateBitCast(value, b.getInt32Ty())), type);
    Value* whole = b.CreateBitCast(value, b.getInt64Ty());
    const auto half = [&](unsigned shift) {
      return b.CreateShl(b.CreateZExt(word(b.CreateTrunc(b.CreateLShr(whole, shift), b.getInt32Ty())), b.getInt64Ty()),
                         shift);
    };
    Value* low = half(0);
    return b.CreateBitCast(b.CreateOr(low, half(32)), type);
  }

  Value* across_warp(Id id) {
    const ir::Instruction& it = kernel[id];
    Value* value = scalar(it.operands[0]);
    if (it.op == Op::ballot) return ballot(value);
    // What the hardware reads from an absent lane is undefined.
    Value* present = warps_.is_partial(id) ? ballot(b.getTrue()) : nullptr;
    if (it.op == Op::shuffle) {
      Value* source = b.CreateAnd(scalar(it.operands[1]), ir::warp_size - 1);
      Value* moved = shuffle(value, source);
      if (present == nullptr) return moved;
      return b.CreateSelect(b.CreateTrunc(b.CreateLShr(present, source), b.getInt1Ty()), moved,
                            arithmetic.constant(it.type, 0));
    }

    // At each size, the last lane present in a half holds that half's total.
    Value* lane = b.CreateAnd(thread_rank(), ir::warp_size - 1);
    for (unsigned half = 1; half < ir::warp_size; half *= 2) {
      Value* last = b.CreateOr(b.CreateXor(lane, half), half - 1);
      Value* joins = it.op == Op::warp_scan ? b.CreateIsNotNull(b.CreateAnd(lane, half)) : b.getTrue();
      if (present != nullptr) {
        Value* gap = b.CreateBinaryIntrinsic(
            intrinsic::ctlz, b.CreateShl(present, b.CreateSub(b.getInt32(ir::warp_size - 1), last)), b.getFalse());
        joins = b.CreateAnd(joins, b.CreateICmpULT(gap, b.getInt32(half)));
        last = b.CreateSub(last, gap);
      }
      value = b.CreateSelect(joins, arithmetic.combine(it.combine, it.type, shuffle(value, last), value), value);
    }
    return value;
  }

  Value* on_matrix_units(const ir::Instruction& it) {
    // One instruction of the machine gives the results of up to four in a row.
    if (matrix_.from == nullptr || !ir::are_results_of_one(*matrix_.from, it)) {
      llvm::SmallVector<Value*, 10> operands;
      for (const Id operand : it.operands) operands.push_back(scalar(operand));
      const bool variant = (it.immediate & ir::matrix_variant) != 0;
      matrix_.results = it.op == Op::matrix_load ? write_matrix_load(b, element_at(it.memory, operands[0]), variant)
                                                 : write_matrix_product(b, operands, variant, target.capability);
    }
    matrix_.from = &it;
    return b.CreateExtractValue(matrix_.results, static_cast<unsigned>(it.immediate % ir::matrix_variant));
  }

  Value* group_product(Id id) {
    const ir::Instruction& it = kernel[id];
    if (!product_ || id >= product_->end()) {
      product_.emplace(b, kernel, id, element_at(it.memory, wide_index(it.operands[0])),
                       element_at(ir::GroupProduct::of(it).right, wide_index(it.operands[1])),
                       [&](Id sum) { return scalar(sum); });
    }
    return product_->sum(id);
  }

  Value* end_batch(Id id) {
    Value* ended = call(intrinsic::nvvm_cp_async_commit_group);
    if (!product_ || !product_->await_at(id)) return ended;
    for (Id sum = product_->first(); sum < product_->end(); ++sum) values_[sum] = {product_->sum(sum)};
    return ended;
  }

  llvm::Module& module_;
  const bool has_groups_ = kernel.has(Op::group_product);
  const Id start_of_accesses_ = find_start_of_accesses(kernel, regions);
  Value* parameter_;
  /// The kernel seen as groups of one warp, which tells where lanes may be absent.
  Divergence warps_;
  Value* faulted_;
  std::vector<Array> arrays_;
  /// Where an access out of range is sent instead.
  llvm::GlobalVariable* zeros_ = nullptr;
  llvm::GlobalVariable* sink_ = nullptr;
  struct {
    const ir::Instruction* from = nullptr;
    Value* results = nullptr;
  } matrix_;
  std::optional<RunningProduct> product_;
};

}  // namespace

void write_ptx_kernel(const ir::Kernel& kernel, Target target, llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  llvm::IRBuilder<> b(context);
  auto* function = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false),
                                          llvm::Function::ExternalLinkage, entry_name, module);
  function->addParamAttr(
      0, llvm::Attribute::getWithByValType(
             context, llvm::ArrayType::get(b.getInt8Ty(), scalars_offset(kernel) + kernel.scalar_bytes())));
  function->addParamAttr(0, llvm::Attribute::getWithAlignment(context, llvm::Align(8)));
  function->setConvergent();
  function->setCallingConv(llvm::CallingConv::PTX_Kernel);
  // So that the assembler keeps to the registers that a block of this size can have.
  function->addFnAttr("nvvm.maxntid", std::to_string(kernel.block_size()));
  // NVIDIA's assembler (seen in 13.0) miscounts the turns of a loop whose counter wraps when it unrolls it, and LLVM
  // rewrites even plain counters so that they do. LLVM unrolls instead.
  module.setModuleInlineAsm(".pragma \"nounroll\";");
  const PtxWriter written(kernel, target, *function);
}

}  // namespace anydev::codegen
