// The variables that confine a child process to a placement.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <anydev/device/handoff.hpp>

#include "base/pci_bus.hpp"
#include "base/text.hpp"
#include "discovery/masks.hpp"
#include "discovery/merge.hpp"
#include "selection/fit.hpp"
#include "selection/handoff/chosen.hpp"
#include "selection/lookup.hpp"

namespace anydev {
namespace {

using discovery::Candidate;
using discovery::Variables;
using Candidates = std::vector<Candidate>;

constexpr const char* cuda_mask = "CUDA_VISIBLE_DEVICES";
constexpr const char* cuda_order = "CUDA_DEVICE_ORDER";
// ROCR_VISIBLE_DEVICES is left as it is: this one picks among the cards that it shows. Once set, it also stops HIP from
// reading CUDA's.
constexpr const char* hip_mask = "HIP_VISIBLE_DEVICES";
// Older HIP takes an empty mask for none.
constexpr const char* no_card = "-1";

bool is_slice(Candidate card) { return discovery::is_mig_slice(*card.info); }

std::optional<Candidate> route_on(Runtime runtime, const DeviceInfo& info) {
  for (const Route& route : info.routes) {
    if (route.device.runtime() == runtime) return Candidate{&info, &route};
  }
  return std::nullopt;
}

// Both the runtime and the PCI bus were asked, and neither has a card of that vendor's.
bool is_absent(Runtime runtime, std::uint32_t vendor, const Inventory& inventory) {
  const auto finds_none = [&](const Problem& problem) {
    return problem.subject == to_string(runtime) && problem.reason != Reason::not_linked && !problem.blocks_gpu;
  };
  return std::any_of(inventory.problems.begin(), inventory.problems.end(), finds_none) &&
         std::none_of(inventory.devices.begin(), inventory.devices.end(),
                      [&](const DeviceInfo& info) { return info.vendor_id == vendor; });
}

// The entries of the mask that numbers the runtime's cards here: entry N is device N. Empty if no mask does.
std::vector<std::string> outer_entries(Runtime runtime, const Variables& variables) {
  const auto masks = discovery::masks_of(runtime, variables);
  std::vector<std::string> entries;
  if (masks.empty() || masks.back().variable == "ROCR_VISIBLE_DEVICES" || masks.back().value.empty()) return entries;
  for (const std::string_view piece : base::split(masks.back().value, ',')) {
    // HIP passes over a repeat, and CUDA shows no card at all.
    if (const std::string entry(base::trim(piece)); !std::ranges::contains(entries, entry)) entries.push_back(entry);
  }
  return entries;
}

// What each card is called with this process's mask taken away; empty unless every one has a number.
std::vector<std::string> unmasked_numbers(const Candidates& cards, const Variables& variables) {
  std::vector<std::string> numbers;
  for (const Candidate card : cards) {
    if (card.device().is_wgpu() || is_slice(card)) return {};
    const auto outer = outer_entries(card.device().runtime(), variables);
    const std::size_t index = card.device().index();
    // CUDA ignores what follows the digits.
    const auto number = outer.empty()          ? std::optional<std::uint64_t>(index)
                        : index < outer.size() ? base::leading_unsigned(outer[index])
                                               : std::nullopt;
    if (!number) return {};
    numbers.push_back(std::to_string(*number));
  }
  return numbers;
}

// Each card's position on the bus among CUDA's, which is also its number to nvidia-smi and to programs that read the
// mask themselves. Empty unless every card of CUDA's is known.
std::vector<std::string> bus_numbers(const Candidates& cards, const Inventory& inventory) {
  const auto is_failed_card = [](const Problem& problem) {
    return problem.subject.starts_with("cuda:") || problem.reason == Reason::driver_error;
  };
  if (inventory.variables.contains(cuda_mask)) return {};
  if (std::any_of(inventory.problems.begin(), inventory.problems.end(), is_failed_card)) return {};

  std::set<std::string> addresses;
  for (const Candidate peer : selection::look_up(inventory, {{Runtime::cuda}, {}}).peers) {
    const bool leaves_gap = peer.device().index() != addresses.size();
    if (leaves_gap || is_slice(peer) || peer.info->pci.empty() || !addresses.insert(peer.info->pci).second) return {};
  }
  std::vector<std::string> numbers;
  for (const Candidate card : cards) {
    if (!card.device().is_cuda()) return {};
    numbers.push_back(std::to_string(std::distance(addresses.begin(), addresses.find(card.info->pci))));
  }
  return numbers;
}

std::vector<std::string> uuids(const Candidates& cards, const Variables& variables) {
  std::vector<std::string> names;
  for (const Candidate card : cards) {
    if (card.info->uuid.empty()) {
      throw Error(Reason::missing_feature,
                  fmt::format("{} has no UUID, and no number in {}", selection::label(card),
                              discovery::quote_masks(card.device().runtime(), variables)),
                  "write that mask with numbers");
    }
    names.push_back(card.info->uuid);
  }
  return names;
}

// The chosen cards of one vendor, by its runtime's route where they have one.
Candidates cards_of(Runtime runtime, std::uint32_t vendor, const Candidates& chosen) {
  Candidates cards;
  for (const Candidate card : chosen) {
    if (const auto own = route_on(runtime, *card.info)) {
      cards.push_back(*own);
    } else if (card.info->vendor_id == vendor && card.device().is_wgpu()) {
      cards.push_back(card);
    }
  }
  return cards;
}

void confine_cuda(Variables& child, const Candidates& chosen, const Inventory& inventory) {
  Candidates cards = cards_of(Runtime::cuda, base::vendor_nvidia, chosen);
  const Variables& outer = inventory.variables;
  // A card that CUDA has not shown may lie outside the mask that is set.
  std::erase_if(cards, [&](Candidate card) {
    return card.device().is_wgpu() && (outer.contains(cuda_mask) || card.info->uuid.empty());
  });
  if (cards.empty()) {
    if (!is_absent(Runtime::cuda, base::vendor_nvidia, inventory)) child[cuda_mask] = no_card;
  } else if (const auto on_bus = bus_numbers(cards, inventory); !on_bus.empty()) {
    child[cuda_mask] = base::join(on_bus, ",");
    child[cuda_order] = "PCI_BUS_ID";
  } else if (const auto numbers = unmasked_numbers(cards, outer); !numbers.empty()) {
    // They mean these cards only in the order that is in force here.
    child[cuda_mask] = base::join(numbers, ",");
    child[cuda_order] = outer.contains(cuda_order) ? outer.at(cuda_order) : "FASTEST_FIRST";
  } else {
    child[cuda_mask] = base::join(uuids(cards, outer), ",");
  }
}

void confine_hip(Variables& child, const Candidates& chosen, const Inventory& inventory) {
  Candidates cards = cards_of(Runtime::hip, base::vendor_amd, chosen);
  // A card that only wgpu reaches has no name in HIP's mask, and hiding it would keep the child's `gpu` from it.
  const bool has_nameless = std::erase_if(cards, [](Candidate card) { return card.device().is_wgpu(); }) > 0;
  if (!cards.empty()) {
    const auto numbers = unmasked_numbers(cards, inventory.variables);
    child[hip_mask] = base::join(numbers.empty() ? uuids(cards, inventory.variables) : numbers, ",");
  } else if (!has_nameless && !is_absent(Runtime::hip, base::vendor_amd, inventory)) {
    child[hip_mask] = no_card;
  }
}

// The request that gets the child the same devices.
std::string child_request(const Candidates& chosen) {
  std::vector<std::string> names;
  std::set<Runtime> runtimes;
  bool all_masked = true;
  for (auto card = chosen.begin(); card != chosen.end(); ++card) {
    const Runtime runtime = card->device().runtime();
    const bool is_masked = runtime == Runtime::cuda || runtime == Runtime::hip;
    const auto earlier =
        std::count_if(chosen.begin(), card, [&](Candidate each) { return route_on(runtime, *each.info); });
    names.push_back(is_masked ? fmt::format("{}:{}", to_string(runtime), earlier) : card->device().to_string());
    runtimes.insert(runtime);
    all_masked = all_masked && is_masked;
  }
  if (!all_masked || chosen.size() == 1) return base::join(names, ",");
  // The child may be a launcher, whose ranks should get a card each. `gpu` also takes in cards that no mask hides.
  return fmt::format("{}:rank", runtimes.size() == 1 ? to_string(*runtimes.begin()) : "gpu");
}

}  // namespace

Variables child_environment(const Placement& placement) {
  Candidates chosen{selection::chosen(placement, 0)};
  while (chosen.size() < placement.devices.size()) chosen.push_back(selection::chosen(placement, chosen.size()));

  Variables child{{"ANYDEV_DEVICE", child_request(chosen)}};
  confine_cuda(child, chosen, placement.inventory);
  confine_hip(child, chosen, placement.inventory);
  if (const auto threads = chosen.front().info->threads) child["OMP_NUM_THREADS"] = std::to_string(*threads);
  return child;
}

}  // namespace anydev
