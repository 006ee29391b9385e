#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace anydev::testing::neon {

/// Runs kernels as NEON code under QEMU, on a machine that is not Arm. Throws `not_linked` if a tool is missing.
std::unique_ptr<runtime::Backend> open();

}  // namespace anydev::testing::neon
