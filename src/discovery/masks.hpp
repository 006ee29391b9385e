#pragma once

#include <string>
#include <vector>

#include <anydev/device/info.hpp>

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

/// The problem that the runtime's masks hide `what`; empty if none is set.
std::optional<Problem> hidden_by_masks(Runtime runtime, const Variables& variables,
                                       const std::string& what = "every GPU");

}  // namespace anydev::discovery
