#include "selection/lookup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "discovery/masks.hpp"
#include "discovery/problems.hpp"

namespace anydev::selection {
namespace {

GraphicsApi automatic_api(const std::vector<Candidate>& all) {
  for (const bool hardware_only : {true, false}) {
    for (const GraphicsApi api : discovery::graphics_apis) {
      const auto offers = [&](Candidate candidate) {
        return candidate.device().api() == api && (candidate.info->is_gpu() || !hardware_only);
      };
      if (std::any_of(all.begin(), all.end(), offers)) return api;
    }
  }
  return GraphicsApi::automatic;
}

bool is_of_type(const Route& route, Kind::Type type) {
  switch (type) {
    case Kind::Type::any: return true;
    case Kind::Type::discrete: return route.device_class == DeviceClass::discrete;
    case Kind::Type::integrated: return route.device_class == DeviceClass::integrated;
    case Kind::Type::virtual_gpu: return route.device_class == DeviceClass::virtual_gpu;
    case Kind::Type::software: return route.device_class == DeviceClass::software;
    case Kind::Type::other: return route.device_class == DeviceClass::other;
    case Kind::Type::existing: break;
  }
  return false;
}

}  // namespace

Lookup look_up(const Inventory& inventory, const DeviceName& name) {
  Lookup result{.match = {}, .peers = discovery::ranked(inventory)};
  Family family = name.family;
  if (family == Family{Runtime::wgpu}) family.api = automatic_api(result.peers);
  std::erase_if(result.peers, [&](Candidate candidate) {
    return family_of(candidate.device()) != family || !is_of_type(*candidate.route, name.kind.type());
  });
  std::sort(result.peers.begin(), result.peers.end(),
            [](Candidate left, Candidate right) { return left.device() < right.device(); });

  // A card that fails leaves a gap in the plain indices, so those are matched and not counted.
  for (std::size_t at = 0; at < result.peers.size(); ++at) {
    const std::size_t index = name.kind.type() == Kind::Type::any ? result.peers[at].device().index() : at;
    if (index == name.kind.index()) result.match = result.peers[at];
  }
  return result;
}

bool concerns(const Problem& problem, Family family) {
  const auto subject = parse_family(base::split(problem.subject, ':').front());
  // A card that no runtime names could only be reached through wgpu.
  return subject ? subject->overlaps(family) : family.runtime == Runtime::wgpu && problem.subject.starts_with("pci:");
}

Problem why_absent(const Inventory& inventory, const DeviceName& name) {
  const Runtime runtime = name.family.runtime;
  if (!std::ranges::contains(inventory.linked, runtime)) return discovery::not_linked(runtime, inventory.linked);

  const std::string text = to_string(name);
  if (name.kind.type() == Kind::Type::existing) {
    return {text, Reason::no_such_device, "the application has not registered " + text};
  }
  const bool family_answered = !look_up(inventory, {name.family, {}}).peers.empty();
  for (const Problem& problem : inventory.problems) {
    const bool about_family = parse_family(problem.subject) && concerns(problem, name.family);
    if (problem.subject == text || (about_family && !family_answered)) return problem;
  }

  std::vector<Device> peers;
  for (const Candidate peer : look_up(inventory, name).peers) peers.push_back(peer.device());
  const std::string masks = discovery::quote_masks(runtime, inventory.variables);
  return {text, Reason::no_such_device,
          peers.empty() ? fmt::format("this machine has no {} and none like it", text)
                        : fmt::format("this machine has no {}, only {}", text, base::join_names(peers)),
          masks.empty() ? "see `anydev list`" : fmt::format("the cards that {} shows are numbered from 0", masks)};
}

}  // namespace anydev::selection
