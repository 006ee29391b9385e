#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

namespace anydev::runtime::cuda {

inline driver::Pointer device_pointer(Address address) {
  return reinterpret_cast<std::uintptr_t>(address.memory) + address.offset;
}

/// A CUDA stream that does not wait for the legacy default stream.
std::unique_ptr<Queue> new_queue(const Context& context);

}  // namespace anydev::runtime::cuda
