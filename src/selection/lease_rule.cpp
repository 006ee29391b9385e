#include "selection/lease_rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/process.hpp"
#include "base/text.hpp"
#include "discovery/probes/readings.hpp"
#include "discovery/survey.hpp"
#include "selection/decide.hpp"
#include "selection/fit.hpp"

namespace anydev::selection {
namespace {

using Type = Item::Type;

std::string label_of(const DeviceInfo& card) { return label({&card, card.routes.data()}); }

void clear_load(DeviceInfo& card) {
  if (!card.is_gpu()) return;
  // With no process on it, a card is busy because its compute mode prohibits all use.
  if (card.unavailable && card.unavailable->reason == Reason::busy && !card.processes.empty()) card.unavailable.reset();
  // A driver keeps a little of even an idle card, and no wait would free that.
  Memory& memory = card.memory;
  const bool is_idle = card.processes.empty() && memory.free && memory.total &&
                       *memory.total - *memory.free < discovery::least_working_memory;
  if (!is_idle) memory.free = memory.total;
  card.processes.clear();
  card.has_unseen_user = false;
}

Inventory idle(Inventory inventory) {
  for (DeviceInfo& card : inventory.devices) clear_load(card);
  return inventory;
}

// The one card that the item would get there.
std::optional<DeviceInfo> first_choice(const Inventory& inventory, Request request, const Item& item) {
  request.count = 1;
  const Report report = decide(inventory, request, {&item, 1});
  return report.placement ? std::optional(report.placement->info) : std::nullopt;
}

// A job that expects a discrete card on CUDA is not served by an integrated one, nor by another vendor's.
bool are_alike(const DeviceInfo& left, const DeviceInfo& right) {
  const auto kind = [](const DeviceInfo& card) {
    return std::tuple(card.device_class, card.vendor_id, card.routes.front().device.runtime());
  };
  return kind(left) == kind(right);
}

std::optional<Problem> never_leased(const DeviceInfo& card, const std::vector<DeviceInfo>& first_choices) {
  // `select` gives a hidden card to whoever names its wgpu route.
  if (card.unavailable && card.unavailable->reason == Reason::hidden) return card.unavailable;
  // Vulkan always tells a UUID, unless a call fails. Others may then know the card by it, and would not see this lease.
  const bool is_nameless =
      card.routes.front().device.api() == GraphicsApi::vulkan && card.uuid.empty() && card.pci.empty();
  if (card.may_be_duplicate || is_nameless) {
    return Problem{"", Reason::missing_feature,
                   label_of(card) + " cannot be leased: its driver does not say which card it is",
                   "ask for it through another API"};
  }
  if (std::ranges::any_of(first_choices, [&](const DeviceInfo& first) { return are_alike(card, first); })) return {};
  return Problem{"", Reason::missing_feature, label_of(card) + " is of another kind than the request's first choice",
                 "to accept it, add it to the request"};
}

std::optional<std::string> other_user(const DeviceInfo& card) {
  for (const std::uint32_t id : card.processes) {
    if (id == base::process_id()) continue;
    const std::string name = base::printable(base::process_name(id));
    return fmt::format("process {}{}", id, name.empty() ? "" : " (" + name + ")");
  }
  return card.has_unseen_user ? std::optional("a process that cannot be seen from here") : std::nullopt;
}

std::optional<Problem> in_use(const DeviceInfo& card, const discovery::Standing& standing, bool share) {
  const auto busy = [&](const std::string& how, const char* remedy = "wait for it") {
    return Problem{card.routes.front().device.to_string(), Reason::busy, label_of(card) + how, remedy};
  };
  if (standing.holder) {
    // Another container may have a process of the same id.
    const bool may_be_own = standing.holder->pid == base::process_id();
    return busy(" is leased to " + to_string(*standing.holder),
                may_be_own ? "wait for it, or release it if it is this process's own" : "wait for it");
  }
  if (standing.waiter) return busy(" is kept for " + to_string(*standing.waiter) + ", which came first");
  const auto user = share || standing.inherited ? std::nullopt : other_user(card);
  return user ? std::optional(busy(" is used without a lease by " + *user, "wait for it, or share it")) : std::nullopt;
}

}  // namespace

Inventory survey_for_lease(const Request& request, const discovery::Settings& settings) {
  check_fields(request);
  discovery::Survey survey(discovery::Survey::Mode::fresh, settings);
  for (const Item& item : parse_items(request.text, settings.variables, linked_runtimes())) {
    const Runtime runtime = item.name.family.runtime;
    if (item.names_a_family()) {
      if (runtime == Runtime::cpu) continue;
      survey.ask(runtime == Runtime::wgpu ? discovery::gpu_families() : discovery::vendor_families());
      continue;
    }
    survey.ask(discovery::vendor_families());
    const auto first = first_choice(idle(survey.inventory()), request, item);
    const bool is_settled = first && first->device_class == DeviceClass::discrete;
    if (!is_settled && (!item.automatic || survey.suggests_gpu())) survey.ask({{Runtime::wgpu}});
  }
  return survey.inventory();
}

LeaseRule::LeaseRule(Inventory inventory, Request request, bool share, bool wants_gpu)
    : inventory_(std::move(inventory)),
      request_(std::move(request)),
      share_(share),
      inherited_(inventory_.devices.size()) {
  const Inventory unloaded = idle(inventory_);
  std::vector<DeviceInfo> first_choices;
  for (const Item& item : parse_items(request_.text, inventory_.variables, inventory_.linked)) {
    const bool is_default_cpu = item.automatic && item.type == Type::exact;
    if (is_default_cpu && (wants_gpu || !first_choices.empty())) continue;
    items_.push_back(item);
    // Leases keep ranks apart, so `auto` only prefers its rank's card.
    if (item.automatic && item.by_rank) items_.push_back({.type = Type::gpu, .text = "gpu", .automatic = true});
    if (auto first = first_choice(unloaded, request_, items_.back())) first_choices.push_back(std::move(*first));
  }

  for (const DeviceInfo& card : inventory_.devices) {
    auto problem = card.is_gpu() ? never_leased(card, first_choices) : std::nullopt;
    for (std::size_t at = 0; problem && at < card.routes.size(); ++at) {
      problem->subject = card.routes[at].device.to_string();
      refusals_.push_back(*problem);
    }
  }
  if (const Report report = decide_on(unloaded, {}); report.error) throw Error(*report.error);
}

Report LeaseRule::decide_on(const Inventory& inventory, std::vector<Problem> refusals) const {
  refusals.insert(refusals.begin(), refusals_.begin(), refusals_.end());
  return decide(inventory, request_, items_, refusals);
}

Report LeaseRule::choose(const Standings& standings) const {
  Inventory inventory = inventory_;
  std::vector<Problem> refusals;
  for (std::size_t at = 0; at < standings.size(); ++at) {
    DeviceInfo& card = inventory.devices[at];
    if (const auto problem = in_use(card, standings[at], share_)) {
      // Who has the card says more than how little of its memory is left.
      clear_load(card);
      refusals.push_back(*problem);
    }
  }
  return decide_on(inventory, refusals);
}

discovery::Cards LeaseRule::cards_of(const std::vector<Device>& devices) const {
  discovery::Cards cards;
  for (const DeviceInfo& card : inventory_.devices) {
    const auto is_listed = [&](const Route& route) { return std::ranges::contains(devices, route.device); };
    if (card.is_gpu() && std::ranges::any_of(card.routes, is_listed)) cards.push_back(&card);
  }
  return cards;
}

void LeaseRule::discount_holders(const Standings& standings) {
  for (std::size_t at = 0; at < standings.size(); ++at) {
    if (standings[at].holder) clear_load(inventory_.devices[at]);
    inherited_[at].inherited = standings[at].inherited;
  }
}

discovery::Cards LeaseRule::wanted() const {
  if (!choose(inherited_).placement) return {};
  // A report stops at the item that meets the count, so each is asked alone.
  std::vector<Device> devices;
  for (const Item& item : items_) {
    LeaseRule single = *this;
    single.items_ = {item};
    if (!item.by_rank) single.request_.count = 1;
    const auto placement = single.choose(inherited_).placement;
    if (!placement) continue;
    devices.insert(devices.end(), placement->devices.begin(), placement->devices.end());
    for (const RunnerUp& other : placement->runners_up) devices.push_back(other.device);
  }
  return cards_of(devices);
}

bool LeaseRule::has_other_load() const { return !obstacles_in(choose(inherited_)).empty(); }

std::vector<Problem> obstacles_in(const Report& report) {
  std::vector<Problem> obstacles = report.skipped;
  std::erase_if(obstacles, [](const Problem& problem) {
    return problem.reason != Reason::busy && problem.reason != Reason::insufficient_memory;
  });
  return obstacles;
}

}  // namespace anydev::selection
