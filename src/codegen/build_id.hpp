#pragma once

namespace anydev::codegen {

/// A hash of the sources that turn traced IR into code, and of LLVM's version.
extern const char* const build_id;

}  // namespace anydev::codegen
