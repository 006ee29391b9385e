#pragma once

#include <cstdint>

namespace anydev::base {

/// A number that differs in a forked child from what it was in the parent. Reading it costs no system call.
std::uint32_t fork_generation();

}  // namespace anydev::base
