#pragma once

#include <string>
#include <vector>

#include <anydev/device/runtime.hpp>

#include "discovery/settings.hpp"

namespace anydev::discovery {

/// A vendor's visibility variable that is set.
struct Mask {
  std::string variable;
  std::string value;
};

/// Those that the runtime obeys, in the order in which it applies them.
std::vector<Mask> masks_of(Runtime runtime, const Variables& variables);

/// Quotes each variable and its value.
std::string quote_masks(Runtime runtime, const Variables& variables);

}  // namespace anydev::discovery
