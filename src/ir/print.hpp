#pragma once

#include <string>
#include <string_view>

#include "ir/kernel.hpp"

namespace anydev::ir {

std::string_view to_string(Type type);
/// "file:line".
std::string to_string(Location where);
std::string to_string(const Kernel& kernel);

}  // namespace anydev::ir
