#pragma once

#include <map>
#include <mutex>

#include "runtime/metal/batch.hpp"
#include "runtime/sharing.hpp"

namespace anydev::runtime::metal {

/// For a kernel none of whose arguments share a buffer.
std::string print_unshared(const ir::Kernel& ssa);

/// A pipeline for each way in which launches have shared buffers among the kernel's arguments.
class MetalProgram final : public Program {
 public:
  MetalProgram(const Context& context, const ir::Kernel& traced);

  /// If the kernel faults, and the first word of `report` is zero, it stores this program's address there.
  void launch(Batch& batch, const Dispatch& dispatch, Object report) const;

 private:
  Object pipeline_for(const Sharing& slots) const;
  Owned compile(const std::string& source) const;

  const Context& metal_;
  ir::Kernel ssa_;
  mutable std::mutex mutex_;
  mutable std::map<Sharing, Owned> pipelines_;
};

}  // namespace anydev::runtime::metal
