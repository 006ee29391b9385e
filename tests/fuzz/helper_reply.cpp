// Parted by `|`: the masks of CUDA, ROCr and HIP, where `~` is none; then the replies about CUDA, HIP, Vulkan and GL.
// They are merged as in a survey, which reads the masks itself where a vendor's runtime has failed.

#include <array>

#include "discovery/merge.hpp"
#include "discovery/probes/probe.hpp"
#include "fuzz/choosing.hpp"

void anydev::fuzz::take(std::string_view input) {
  auto parts = base::split(input, '|');
  parts.resize(7);
  auto part = parts.begin();

  Inventory inventory =
      parse_inventory(R"({"format": 1, "devices": [{"name": "", "class": "cpu", "routes": ["cpu"]}]})");
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
    if (const std::string_view mask = *part++; mask != "~") inventory.variables[name] = mask;
  }
  discovery::Answers answers;
  for (const char* name : {"cuda", "hip", "vulkan", "gl"}) {
    const Family family = parse_family(name).value();
    answers[family] = discovery::failure({name, Reason::probe_crashed, "unreadable", "", true});
    allowing_errors([&] { answers[family] = discovery::read_reply(family, *part); });
    ++part;
  }
  discovery::merge(inventory, answers, {});

  std::size_t routes = 1;
  for (const auto& [family, answer] : answers) routes += answer.devices.size();
  for (const DeviceInfo& card : inventory.devices) routes -= card.routes.size();
  require(routes == 0 && is_printable(to_json(inventory)));
  for (const char* text : {"auto", "vulkan", "hip:1,gl"}) choose_and_hand_off(text, inventory);
}
