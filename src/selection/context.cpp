#include "selection/context.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "discovery/problems.hpp"
#include "selection/fit.hpp"
#include "selection/lookup.hpp"

namespace anydev::selection {
namespace {

using Type = Item::Type;
using Problems = std::vector<Problem>;

Problems joined(std::initializer_list<Problems> lists) {
  Problems all;
  for (const Problems& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Problem nothing_like(const Item& item) {
  std::string detail = "no GPU was found";
  if (item.type == Type::uuid || item.type == Type::pci) detail = "no visible GPU is " + item.text;
  if (item.type == Type::family || item.only_class) detail = "no " + item.adjective() + " GPU was found";
  return {item.automatic ? "gpu" : item.text, Reason::no_such_device, detail, "see `anydev list`"};
}

}  // namespace

Problem software_adapter(Candidate candidate) {
  return {candidate.device().to_string(), Reason::software_adapter,
          label(candidate) + " is a software adapter, slower than the CPU itself",
          fmt::format("to use it anyway, name it: {}:software", to_string(candidate.device().api()))};
}

Problems context_of(const Inventory& inventory, const Item& item, bool matched) {
  const bool is_family = item.type == Type::family;
  const Family family = item.name.family;
  if (is_family && !std::ranges::contains(inventory.linked, family.runtime)) {
    return {discovery::not_linked(family.runtime, inventory.linked)};
  }

  Problems blocking;
  Problems harmless;
  Problems about_this_card;
  for (const Problem& problem : inventory.problems) {
    if (is_family && !concerns(problem, family)) continue;
    (problem.blocks_gpu ? blocking : harmless).push_back(problem);
    if (item.type == Type::pci && problem.detail.contains(item.text)) about_this_card.push_back(problem);
  }
  if (matched) return blocking;

  Problems software;
  bool any_gpu = false;
  for (const Candidate candidate : discovery::ranked(inventory)) {
    any_gpu = any_gpu || candidate.info->is_gpu();
    if (candidate.info->device_class != DeviceClass::software) continue;
    if (!is_family || family_of(candidate.device()).overlaps(family)) software.push_back(software_adapter(candidate));
  }

  const Problems nothing{nothing_like(item)};
  if (is_family) {
    const Problems reasons = joined({software, blocking, harmless});
    return reasons.empty() ? nothing : reasons;
  }
  // Where other GPUs work, their drivers are not why `integrated` or a UUID matches nothing.
  if (any_gpu) return joined({about_this_card, nothing, blocking});
  return joined({about_this_card, blocking.empty() ? nothing : blocking, software, harmless});
}

}  // namespace anydev::selection
