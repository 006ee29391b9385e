#pragma once

#include <string>
#include <string_view>

namespace anydev::codegen::source {

/// Functions in WGSL for what it lacks, or leaves to the driver. Most are named for an operation and a type: `div_i64`.
bool wgsl_library_has(std::string_view function);

/// The definitions of those that `code` calls, directly or not.
std::string wgsl_library_for(std::string_view code, bool native_int64);

}  // namespace anydev::codegen::source
