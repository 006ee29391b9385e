#include "runtime/llvm_plugin.hpp"

#include <shared_mutex>

#include "base/fork_locks.hpp"

namespace anydev::runtime {
namespace {

base::AwaitedByFork<std::shared_mutex> in_llvm;

}  // namespace

codegen::PluginEntry* llvm_plugin() {
  const std::shared_lock loading(*in_llvm);
  static codegen::PluginEntry* const installed = codegen::installed_plugin();
  return [](const codegen::Job* job) noexcept {
    const std::shared_lock compiling(*in_llvm);
    return installed(job);
  };
}

}  // namespace anydev::runtime
