#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include <anydev/kernel.hpp>

#include "base/fork_locks.hpp"
#include "client/grid.hpp"
#include "client/kernel_cache.hpp"
#include "runtime/backend.hpp"

namespace anydev::detail {

/// One kernel with all that tracing it depends on.
struct Specialization {
  const KernelDefinition& kernel;
  Shape3 block;
  std::span<const std::byte> config;
};

/// The kernels that one back end has compiled. A kernel is known by its body's address, so that making the same
/// `Kernel` again, as a local variable does, compiles nothing.
class ProgramTable {
 public:
  explicit ProgramTable(runtime::Backend& backend) : backend_(backend) {}

  /// Compiles it on first use; other kernels can be found and compiled meanwhile. A failure is not remembered.
  const runtime::Program& find(const Specialization& wanted);

  /// Traces it as the back end needs it, and checks it against the device's limits.
  ir::Kernel trace(const Specialization& wanted) const;

 private:
  struct Entry {
    KernelDefinition kernel;
    Shape3 block;
    std::vector<std::byte> config;
    base::FreeAfterFork compiling;
    std::unique_ptr<runtime::Program> program;
    std::atomic<bool> ready;
  };

  std::unique_ptr<runtime::Program> compile(const ir::Kernel& kernel);
  Entry* look_up(std::size_t hash, const Specialization& wanted);
  Entry& entry_for(const Specialization& wanted);

  runtime::Backend& backend_;
  KernelCache cache_{KernelCache::default_folder()};
  base::AwaitedByFork<std::shared_mutex> mutex_;
  std::unordered_multimap<std::size_t, std::unique_ptr<Entry>> entries_;
};

}  // namespace anydev::detail
