#include "codegen/llvm/ptx_matrix.hpp"

#include <fmt/core.h>
#include <llvm/IR/InlineAsm.h>

#include "ir/group_product.hpp"

namespace anydev::codegen {
namespace {

using ir::Id;
using llvm::Value;

/// As assembly with side effects, since LLVM would move its own intrinsic into a branch that only some lanes take.
Value* whole_warp(Builder& b, const std::string& text, const std::string& constraints, llvm::Type* result,
                  llvm::ArrayRef<Value*> operands, std::size_t results = 4) {
  llvm::SmallVector<llvm::Type*, 10> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  auto* type =
      llvm::FunctionType::get(llvm::StructType::get(b.getContext(), std::vector(results, result)), types, false);
  llvm::CallInst* call = b.CreateCall(llvm::InlineAsm::get(type, text, constraints, true), operands);
  call->setConvergent();
  return call;
}

/// The constraints for that many floats, which are the first operands and stay in their registers as the results.
std::string updating(std::size_t count) {
  std::string constraints;
  for (std::size_t i = 0; i < count; ++i) constraints += "=f,";
  for (std::size_t i = 0; i < count; ++i) constraints += fmt::format("{},", i);
  return constraints;
}

/// What the matrix units are told of a swizzled tile, in units of 16 bytes: where to start, how far the next panel is,
/// and how far the next eight lines.
Value* describe(Builder& b, Value* first, std::uint64_t panel_bytes) {
  constexpr std::uint64_t swizzle_of_128_bytes = std::uint64_t{1} << 62U;
  Value* start = b.CreateLShr(b.CreateAnd(b.CreatePtrToInt(first, b.getInt64Ty()), 0x3FFFF), 4);
  return b.CreateOr(start,
                    swizzle_of_128_bytes | panel_bytes / 16 << 16U | std::uint64_t{ir::swizzled_bytes / 16} << 32U);
}

Value* start_group_product(Builder& b, const ir::Kernel& kernel, const ir::Instruction& it, Value* left, Value* right,
                           llvm::ArrayRef<Value*> sums) {
  const auto product = ir::GroupProduct::of(it);
  std::string registers;
  for (std::size_t i = 0; i < sums.size(); ++i) registers += fmt::format("{}${}", i == 0 ? "" : ", ", i);
  std::string constraints = updating(sums.size());
  std::vector<Value*> operands(sums.begin(), sums.end());
  const auto add_side = [&](Value* first, std::uint32_t memory, bool runs_deep, std::uint32_t deep) {
    const std::uint32_t offset = product.offset(runs_deep, kernel.memories[memory].count, 0, deep);
    Value* described = describe(b, first, runs_deep ? 16 : product.depth * ir::panel_width * 2);
    operands.push_back(b.CreateAdd(described, b.getInt64(offset * 2 / 16)));
    constraints += "l,";
    return sums.size() + operands.size() - 1;
  };

  // From the fence to the wait, nothing else may touch the sums.
  std::string text = "wgmma.fence.sync.aligned;\n\t";
  for (std::uint32_t deep = 0; deep < product.depth; deep += 16) {
    const std::size_t a = add_side(left, it.memory, product.left_runs_deep, deep);
    text += fmt::format(
        "wgmma.mma_async.sync.aligned.m64n{0}k16.f32.{1}.{1} {{{2}}}, ${3}, ${4}, 1, 1, 1, {5:d}, {6:d};\n\t",
        product.columns(), kernel.memories[it.memory].type == ir::Type::bf16 ? "bf16" : "f16", registers, a,
        add_side(right, product.right, product.right_runs_deep, deep), !product.left_runs_deep,
        !product.right_runs_deep);
  }
  return whole_warp(b, text + "wgmma.commit_group.sync.aligned;", constraints + "~{memory}", b.getFloatTy(), operands,
                    sums.size());
}

}  // namespace

Value* write_matrix_load(Builder& b, Value* shared_row, bool transposed) {
  const std::string order = transposed ? ".trans" : "";
  return whole_warp(b, "ldmatrix.sync.aligned.m8n8.x4" + order + ".shared.b16 {$0, $1, $2, $3}, [$4];",
                    "=r,=r,=r,=r,r,~{memory}", b.getInt32Ty(), {b.CreatePtrToInt(shared_row, b.getInt32Ty())});
}

Value* write_matrix_product(Builder& b, llvm::ArrayRef<Value*> operands, bool bf16, std::uint32_t capability) {
  const std::string types = bf16 ? ".row.col.f32.bf16.bf16.f32 " : ".row.col.f32.f16.f16.f32 ";
  const std::string sums = "{$0, $1, $2, $3}";
  // sm_75 goes only half as deep.
  const std::string text =
      capability >= 80 ? "mma.sync.aligned.m16n8k16" + types + sums + ", {$4, $5, $6, $7}, {$8, $9}, " + sums + ";"
                       : "mma.sync.aligned.m16n8k8" + types + sums + ", {$4, $5}, {$8}, " + sums + ";\n\t" +
                             "mma.sync.aligned.m16n8k8" + types + sums + ", {$6, $7}, {$9}, " + sums + ";";
  return whole_warp(b, text, "=f,=f,=f,=f,r,r,r,r,r,r,0,1,2,3", b.getFloatTy(), operands);
}

RunningProduct::RunningProduct(Builder& b, const ir::Kernel& kernel, Id first, Value* left, Value* right,
                               llvm::function_ref<Value*(Id)> value_of)
    : b_(b), kernel_(kernel), first_(first), end_(first) {
  // The results that nothing uses are gone.
  std::vector<Value*> sums(ir::GroupProduct::of(kernel[first]).columns() / 2,
                           llvm::ConstantFP::getZero(b.getFloatTy()));
  do {
    sums[ir::GroupProduct::of(kernel[end_]).result] = value_of(kernel[end_].operands[2]);
  } while (ir::continues_product(kernel, ++end_));
  sums_ = start_group_product(b, kernel, kernel[first], left, right, sums);
  batch_ = find_overlapping_batch();
  if (batch_ == ir::no_id) await();
}

/// One that comes straight after the product. A copy over what the product reads would race with other threads anyway.
Id RunningProduct::find_overlapping_batch() const {
  const auto is_sum = [&](Id operand) { return operand >= first_ && operand < end_; };
  Id id = end_;
  while ((ir::is_pure(kernel_[id].op) || kernel_[id].op == ir::Op::start_copy) &&
         std::ranges::none_of(kernel_[id].operands, is_sum))
    ++id;
  return kernel_[id].op == ir::Op::end_batch ? id : ir::no_id;
}

bool RunningProduct::await_at(Id batch) {
  if (batch == batch_) await();
  return batch == batch_;
}

void RunningProduct::await() {
  std::vector<Value*> sums(sums_->getType()->getStructNumElements());
  for (unsigned i = 0; i < sums.size(); ++i) sums[i] = b_.CreateExtractValue(sums_, i);
  sums_ = whole_warp(b_, "wgmma.wait_group.sync.aligned 0;", updating(sums.size()) + "~{memory}", b_.getFloatTy(), sums,
                     sums.size());
}

Value* RunningProduct::sum(Id id) const {
  return b_.CreateExtractValue(sums_, ir::GroupProduct::of(kernel_[id]).result);
}

}  // namespace anydev::codegen
