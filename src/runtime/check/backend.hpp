#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace anydev::runtime::check {

/// The interpreter as a back end.
std::unique_ptr<Backend> open();

}  // namespace anydev::runtime::check
