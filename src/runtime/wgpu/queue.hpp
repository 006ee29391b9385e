#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/wgpu/own_kernels.hpp"

namespace anydev::runtime::wgpu {

std::unique_ptr<Queue> new_queue(const Context& context, Batch& batch, OwnKernels& kernels);

}  // namespace anydev::runtime::wgpu
