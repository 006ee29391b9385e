#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace anydev::runtime::check {

/// The interpreter as a back end.
std::unique_ptr<Backend> open_interpreter();
/// The same, which also looks for races, unset shared memory, and streams that are not ordered.
std::unique_ptr<Backend> open_checker();

}  // namespace anydev::runtime::check
