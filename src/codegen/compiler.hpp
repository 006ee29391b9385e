#pragma once

// The way to the code generator, which is a plug-in so that only a compilation pays for loading LLVM.

#include <cstdint>
#include <string>
#include <string_view>

#include <anydev/properties.hpp>

#include "ir/kernel.hpp"

namespace anydev::codegen {

enum class Machine : std::uint8_t { x86_64, x86_64_v3, x86_64_v4, neon, ptx };

/// As compilers name it.
std::string_view to_string(Machine machine);

struct Target {
  Machine machine;
  /// For PTX, the compute capability, as in sm_90.
  std::uint32_t capability = 0;
  /// For a CPU, that adding floats takes as long as a fused multiply-add. The code runs on others too.
  bool slow_addition = false;

  bool fuses_multiply_add() const { return machine != Machine::x86_64; }
  /// The floats in one of a CPU's vectors.
  std::uint32_t vector_lanes() const {
    return machine == Machine::x86_64_v4 ? 16 : machine == Machine::x86_64_v3 ? 8 : 4;
  }
};

/// The name of the generated function. The user's name for a kernel never enters its code.
inline constexpr const char* entry_name = "kernel";

/// For a CPU kernel's own frame, so that it can be launched from a thread with 512 KiB.
inline constexpr std::uint64_t most_stack_bytes = 320 << 10;

/// PTX is always assembly.
enum class Output : std::uint8_t { image, assembly };

/// An image is machine code and its constants, which runs at any page-aligned address and calls nothing outside itself.
struct Code {
  /// The image or the assembly.
  std::string bytes;
  /// The offset of the `CpuEntry`.
  std::uint64_t entry = 0;
  std::uint64_t scratch_bytes = 0;
  /// Roughly the vector instructions that one block runs; 0 if that depends on a loop.
  std::uint64_t block_cost = 0;
  /// What it takes of the stack, if that is more than `most_stack_bytes`.
  std::uint64_t excessive_stack = 0;
};

/// The plug-in's one exported function. It is built with the library, and refuses another build's job.
struct Job {
  const char* build_id;
  /// In SSA form.
  const ir::Kernel* kernel;
  Target target;
  Output output;
  Code* code;
  std::string* error;
};
using PluginEntry = bool(const Job* job) noexcept;

/// Loads it on first use. Throws `not_linked` if that fails.
PluginEntry* installed_plugin();

/// Optimises and compiles a traced kernel. Throws `invalid_kernel`, or `missing_feature` if it needs too much stack.
Code compile(const ir::Kernel& kernel, Target target, Output output, PluginEntry* plugin = installed_plugin());
/// The optimised IR and the assembly.
Listing list(const ir::Kernel& kernel, Target target, PluginEntry* plugin = installed_plugin());

}  // namespace anydev::codegen
