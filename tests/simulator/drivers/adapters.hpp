#pragma once

#include "description.hpp"

namespace simulated {

/// A card as one of its drivers shows it.
struct Adapter {
  const Section* card;
  std::string driver;
};

/// Vulkan lists a card once for each of its "vulkan_drivers"; GL shows only the first card.
inline std::vector<Adapter> adapters_on(const std::string& api) {
  std::vector<Adapter> adapters;
  for (const Section* card : cards_on(api)) {
    if (api == "gl") return {{card, ""}};
    if (api == "msl") adapters.push_back({card, ""});
    if (api != "vulkan") continue;
    for (const std::string& driver : split(card->text("vulkan_drivers"), ' ')) adapters.push_back({card, driver});
  }
  return adapters;
}

}  // namespace simulated
