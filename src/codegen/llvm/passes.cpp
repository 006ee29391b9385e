#include "codegen/llvm/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Pass.h>
#include <llvm/Transforms/Scalar.h>

#include <ranges>
#include <stdexcept>

namespace anydev::codegen {
namespace {

/// From these sizes on, the passes cost more than all the rest of a compilation.
constexpr std::size_t long_in_blocks = 600;
constexpr std::size_t huge_in_blocks = 3000;
constexpr std::size_t huge_in_instructions = 12'000;
constexpr std::size_t many_loops = 128;
constexpr unsigned deep_loops = 16;

struct Loops {
  std::size_t count = 0;
  unsigned depth = 0;
};

Loops find_loops(llvm::Function& kernel) {
  const llvm::LoopInfo all{llvm::DominatorTree(kernel)};
  Loops loops;
  for (const llvm::Loop* loop : all.getLoopsInPreorder())
    loops = {loops.count + 1, std::max(loops.depth, loop->getLoopDepth())};
  return loops;
}

/// The register allocator and the schedulers take a time that grows with the square of a block's length.
bool cut_long_blocks(llvm::Function& kernel) {
  constexpr std::size_t long_block = 12'000;
  constexpr std::size_t piece = 1000;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : kernel) {
    if (block.size() <= long_block) continue;
    std::size_t length = 0;
    for (llvm::Instruction& it : llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      if (++length % piece == 0) cuts.push_back(&it);
    }
  }
  for (llvm::Instruction* cut : cuts | std::views::reverse) cut->getParent()->splitBasicBlock(cut);
  return !cuts.empty();
}

}  // namespace

Passes::Passes(const llvm::Triple& machine, llvm::Function& kernel) {
  const auto leave_out = [&](std::initializer_list<llvm::StringRef> names) {
    for (const llvm::StringRef name : names) left_out_[name] = false;
  };
  const Loops loops = find_loops(kernel);
  const bool is_ptx = machine.isNVPTX();
  // A CPU's code has each operation once for each vector of a group.
  const bool is_huge = kernel.size() > huge_in_blocks ||
                       kernel.getInstructionCount() > huge_in_instructions * (is_ptx ? 1 : 4) ||
                       loops.depth > deep_loops || (is_ptx && loops.count > many_loops);

  // Those that hoist cost their time in the register allocator, since what they move stays alive across every branch.
  if (is_huge || (!is_ptx && kernel.size() > long_in_blocks)) {
    leave_out({"Loop Invariant Code Motion", "Loop Strength Reduction"});
    if (machine.isX86()) leave_out({"Domain Reassignment"});
  }
  if (!is_ptx && cut_long_blocks(kernel)) leave_out({"Simplify the CFG", "Machine InstCombiner", "CodeGen Prepare"});
  if (is_huge) leave_out({"CodeGen Prepare", "Machine code sinking"});
  if (is_huge && is_ptx) leave_out({"Unroll loops", "Nary reassociation"});
  // It takes many seconds over a thousand dependent products.
  if (is_ptx) leave_out({"Straight line strength reduction"});
}

void Passes::add(llvm::Pass* pass) {
  for (auto& [name, met] : left_out_) {
    if (!pass->getPassName().contains(name)) continue;
    met = true;
    delete pass;
    return;
  }
  // It works an address out again in each turn if a quotient is anywhere among its terms.
  const bool leaves_invariants = pass->getPassName() == "Loop Strength Reduction";
  PassManager::add(pass);
  if (leaves_invariants) PassManager::add(llvm::createLICMPass());
}

void Passes::require_all_left_out() const {
  for (const auto& [name, met] : left_out_) {
    if (!met) throw std::logic_error("this LLVM has no pass named " + name.str());
  }
}

}  // namespace anydev::codegen
