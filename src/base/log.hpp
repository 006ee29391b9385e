#pragma once

#include <string_view>

namespace anydev::base {

void log(std::string_view message);

}  // namespace anydev::base
