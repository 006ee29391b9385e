#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "codegen/compiler.hpp"
#include "runtime/backend.hpp"

namespace anydev::runtime::cpu {

/// The instruction sets that this CPU runs, best first.
std::vector<codegen::Machine> host_machines();
/// The best of those, or the one that `ANYDEV_CPU_TARGET` names, tuned for this CPU.
codegen::Target default_target();

std::unique_ptr<Backend> open(std::string name, codegen::Target target, std::uint32_t threads,
                              std::uint64_t memory = PTRDIFF_MAX);

}  // namespace anydev::runtime::cpu
