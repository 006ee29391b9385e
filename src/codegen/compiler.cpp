#include "codegen/compiler.hpp"

#include <fmt/format.h>

#include <array>

#include <anydev/error.hpp>

#include "base/library.hpp"
#include "base/pages.hpp"
#include "base/stack.hpp"
#include "base/text.hpp"
#include "codegen/build_id.hpp"
#include "codegen/cpu_rows.hpp"
#include "ir/passes.hpp"
#include "ir/print.hpp"

namespace anydev::codegen {
namespace {

/// LLVM ends the process if an allocation fails, so it starts only if what it is likely to need can be had.
void require_room(std::size_t bytes) {
  if (std::byte* room = base::map_pages(bytes)) return base::unmap_pages(room, bytes);
  throw Error(Reason::out_of_memory,
              fmt::format("compiling a kernel may take {}, which cannot be had", base::format_bytes(bytes)),
              "free some memory, or lift this process's limit (ulimit -v)");
}

PluginEntry* load_plugin() {
  require_room(64 << 20);
  const base::Library plugin((base::private_directory() / "libanydev_llvm.so").string());
  if (auto* entry = plugin.find<PluginEntry>("anydev_llvm_compile")) return entry;
  throw Error(Reason::not_linked, "the kernel compiler cannot be loaded: " + plugin.error(),
              "keep the folder \"anydev\" beside libanydev, as it is installed");
}

/// Several of LLVM's passes recurse along a chain of values.
std::size_t compiler_stack(const ir::Kernel& ssa) { return (256 + std::size_t{ssa.size()}) << 10U; }

std::size_t compiler_heap(const ir::Kernel& ssa) { return (16'384 + 4 * std::size_t{ssa.size()}) << 10U; }

ir::Kernel optimize_for(const ir::Kernel& traced, Target target) {
  const std::uint32_t row = target.machine == Machine::ptx ? traced.block[0] : choose_row_length(traced, target);
  return row != traced.block[0] ? ir::optimize(ir::pad_rows(traced, row)) : ir::optimize(traced);
}

}  // namespace

std::string_view to_string(Machine machine) {
  constexpr auto names = std::to_array<std::string_view>({"x86-64", "x86-64-v3", "x86-64-v4", "aarch64", "ptx"});
  return names.at(static_cast<std::size_t>(machine));
}

PluginEntry* installed_plugin() {
  static PluginEntry* const entry = load_plugin();
  return entry;
}

Code compile(const ir::Kernel& kernel, Target target, Output output, PluginEntry* plugin) {
  const ir::Kernel ssa = optimize_for(kernel, target);
  Code code;
  std::string error;
  const Job job{build_id, &ssa, target, output, &code, &error};
  bool compiled = false;
  base::with_stack(compiler_stack(ssa), [&] {
    require_room(compiler_heap(ssa));
    compiled = plugin(&job);
  });
  if (!compiled) {
    throw Error(Reason::invalid_kernel, fmt::format("kernel {:?} cannot be compiled: {}", kernel.name, error),
                "this is a fault in anydev or its installation; please report it with the kernel");
  }
  if (code.excessive_stack == 0) return code;
  throw Error(Reason::missing_feature,
              fmt::format("kernel {:?} needs {} bytes of stack for its values on the CPU, and the limit is {}",
                          kernel.name, code.excessive_stack, most_stack_bytes),
              "keep them in a k::Local array");
}

Listing list(const ir::Kernel& kernel, Target target, PluginEntry* plugin) {
  return {.traced_ir = {},
          .optimized_ir = ir::to_string(optimize_for(kernel, target)),
          .code = compile(kernel, target, Output::assembly, plugin).bytes};
}

}  // namespace anydev::codegen
