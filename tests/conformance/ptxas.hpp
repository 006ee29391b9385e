#pragma once

#include <memory>
#include <string>

#include "runtime/backend.hpp"

namespace anydev::testing {

/// Evidence for CUDA on a machine without a card: a back end that runs kernels on `host`, after the CUDA toolkit's
/// assembler, at the path `ptxas`, has accepted their PTX for an old, a current and a new architecture.
std::unique_ptr<runtime::Backend> assembling_with(std::string ptxas, std::unique_ptr<runtime::Backend> host);

}  // namespace anydev::testing
