#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace anydev::base {

/// The bytes of this thread's stack that are still free. Unknown on another stack, such as a fiber's.
std::optional<std::size_t> stack_left();

/// Calls `work` with at least that much stack: here if there is room, or else on a thread that it waits for.
void with_stack(std::size_t bytes, const std::function<void()>& work);

}  // namespace anydev::base
