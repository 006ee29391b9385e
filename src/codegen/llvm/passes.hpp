#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/TargetParser/Triple.h>

#include <map>

namespace anydev::codegen {

/// A pipeline that leaves out, for a long kernel, the passes whose time grows with the square of its length.
/// It cuts the longest blocks of a CPU kernel in pieces, for the same reason.
class Passes final : public llvm::legacy::PassManager {
 public:
  Passes(const llvm::Triple& machine, llvm::Function& kernel);

  void add(llvm::Pass* pass) override;
  /// Most passes can be told only by their names, so this throws if one of those has not been met.
  void require_all_left_out() const;

 private:
  /// By a part of the name: whether it has been met.
  std::map<llvm::StringRef, bool> left_out_;
};

}  // namespace anydev::codegen
