#pragma once

#include <anydev/properties.hpp>

#include "ir/kernel.hpp"

namespace anydev::detail {

/// Throws `missing_feature` if the kernel needs what the device lacks.
void require_features(const ir::Kernel& kernel, const Properties& device);

}  // namespace anydev::detail
