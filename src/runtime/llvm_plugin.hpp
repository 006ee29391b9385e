#pragma once

#include "codegen/compiler.hpp"

namespace anydev::runtime {

/// The installed plug-in, which `fork` waits for: a child would inherit LLVM's own locks as they happen to be.
codegen::PluginEntry* llvm_plugin();

}  // namespace anydev::runtime
