#pragma once

#include <optional>
#include <span>

#include "client/state.hpp"

namespace anydev::detail {

/// Checks a launch and finds its program, compiling it if need be. Empty for an empty grid. The result refers to
/// `bindings`, which has a place for each buffer, and to the arguments' scalars.
std::optional<runtime::Dispatch> prepare(const Stream& stream, const KernelDefinition& kernel, const Launch& launch,
                                         const Arguments& arguments, std::span<runtime::Binding> bindings);

/// Whether this thread is inside `Client::profile` for the stream.
bool is_profiled(const Stream& stream);
void submit(const Stream& stream, const runtime::Dispatch& dispatch);

}  // namespace anydev::detail
