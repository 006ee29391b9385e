// An inventory file.

#include <optional>

#include "fuzz/choosing.hpp"

void anydev::fuzz::take(std::string_view input) {
  std::optional<Inventory> inventory;
  allowing_errors([&] { inventory = parse_inventory(input); });
  if (!inventory) return;
  const std::string saved = to_json(*inventory);
  require(to_json(parse_inventory(saved)) == saved);
  for (const char* text : {"auto", "gpu:rank,cpu", "vulkan,hip:0,metal"}) choose_and_hand_off(text, *inventory);
  Request several("gpu");
  several.count = 2;
  several.min_memory = 1 << 30;
  choose_and_hand_off(several, *inventory);
}
