#include "selection/decide.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "discovery/problems.hpp"
#include "selection/context.hpp"
#include "selection/dtype_rule.hpp"
#include "selection/engines.hpp"
#include "selection/fit.hpp"
#include "selection/lookup.hpp"

namespace anydev::selection {
namespace {

using Type = Item::Type;
using Candidates = std::vector<Candidate>;

bool has_card(const Candidates& candidates, const DeviceInfo* card) {
  return std::any_of(candidates.begin(), candidates.end(), [&](Candidate each) { return each.info == card; });
}

// The first route of each card.
Candidates one_for_each_card(const Candidates& candidates) {
  Candidates firsts;
  for (const Candidate candidate : candidates) {
    if (!has_card(firsts, candidate.info)) firsts.push_back(candidate);
  }
  return firsts;
}

bool admits(const Item& item, Candidate candidate) {
  const DeviceInfo& info = *candidate.info;
  if (!info.is_gpu() || (info.may_be_duplicate && item.name.family != family_of(candidate.device()))) return false;
  if (item.type == Type::family) return family_of(candidate.device()).overlaps(item.name.family);
  if (item.type == Type::uuid) return base::lower(info.uuid).starts_with(item.text);
  if (item.type == Type::pci) return "pci:" + info.pci == item.text;
  return !item.only_class || item.only_class == info.device_class;
}

// Takes a request's items one by one, gathering devices until the count is met.
class Decision {
 public:
  Decision(const Inventory& inventory, const Request& request, std::span<const Problem> refusals)
      : inventory_(inventory), request_(request), refusals_(refusals), all_(discovery::ranked(inventory)) {}

  bool done() const { return chosen_.size() == request_.count; }

  void consider(const Item& item) {
    if (item.type == Type::exact) return consider_exact(item);

    Candidates admitted = all_;
    std::erase_if(admitted, [&](Candidate candidate) { return !admits(item, candidate); });
    if (item.type == Type::uuid) check_unique(item, one_for_each_card(admitted));
    const std::vector<Problem> context = context_of(inventory_, item, !admitted.empty());
    const auto is_beyond_engine = [&](Candidate each) {
      return beyond_engine(*request_.engine.kind, each, inventory_);
    };
    // That an engine cannot use Vulkan says less than why the card's own runtime is missing.
    if (request_.engine.kind && std::all_of(admitted.begin(), admitted.end(), is_beyond_engine)) {
      for (const Problem& problem : context) skip(problem);
    }
    const Candidates suited = sift(admitted, item);
    const Candidates cards = one_for_each_card(suited);

    if (item.type == Type::numbered && !cards.empty()) {
      offer_numbered(item, family_of(cards.front().device()));
    } else if (item.by_rank && inventory_.local_rank && !cards.empty()) {
      offer_to_rank(item, suited, cards);
    } else {
      for (const Candidate candidate : suited) offer(candidate, item);
      why_ = describe_best(item, chosen_.size() + runners_up_.size());
    }
    for (const Problem& problem : context) skip(problem);
  }

  Report report(const Item& last) const {
    Report report{.placement = {}, .error = {}, .skipped = skipped_};
    // What was wrong with another route of a chosen card matters only if that route was the better one.
    std::erase_if(report.skipped, [&](const Problem& problem) { return is_spare_route(problem.subject); });
    if (done()) {
      report.placement = placement(last, report.skipped);
    } else if (chosen_.empty() && !report.skipped.empty()) {
      Problem first = report.skipped.front();
      // Where the CPU was there to fall back on, it is half of the answer.
      const auto cpu = std::ranges::find(report.skipped, "cpu", &Problem::subject);
      if (cpu != report.skipped.end() && cpu != report.skipped.begin()) first.detail += "; and " + cpu->detail;
      report.error = discovery::to_error(first);
    } else {
      report.error = shortfall();
    }
    return report;
  }

 private:
  void consider_exact(const Item& item) {
    const auto match = look_up(inventory_, item.name).match;
    if (!match) return skip(why_absent(inventory_, item.name));
    if (match->device().is_cpu() && request_.count > 1) {
      return skip({item.text, Reason::no_such_device, fmt::format("the CPU is one device, not {}", request_.count)});
    }
    why_ = "asked for by name";
    for (const Candidate candidate : sift({*match}, item)) offer(candidate, item);
  }

  void offer_numbered(const Item& item, Family family) {
    const DeviceName name{family, item.name.kind};
    const auto match = look_up(inventory_, name).match;
    if (!match) return skip(why_absent(inventory_, name));
    if (!match->info->is_gpu()) return skip(software_adapter(*match));
    why_ = fmt::format("number {} on the best GPU's runtime", name.kind.index());
    for (const Candidate candidate : sift({*match}, item)) offer(candidate, item);
  }

  // Load must not change the numbering, or ranks that start later would land on each other's cards.
  void offer_to_rank(const Item& item, const Candidates& suited, Candidates cards) {
    const DeviceClass best = cards.front().info->device_class;
    std::erase_if(cards, [&](Candidate card) { return card.info->device_class != best; });
    why_ = fmt::format("for local rank {}, among {}", *inventory_.local_rank, base::counted(cards.size(), "GPU"));
    for (std::size_t step = 0; step < std::min(request_.count, cards.size()); ++step) {
      const Candidate card = cards[(*inventory_.local_rank * request_.count + step) % cards.size()];
      for (const Candidate candidate : suited) {
        if (candidate.info == card.info) offer(candidate, item);
      }
    }
  }

  // Whoever names an adapter exactly gets it, whatever its vendor's runtime says.
  static std::optional<Problem> unavailable(Candidate candidate, const Item& item) {
    return item.type == Type::exact && candidate.device().is_wgpu() ? std::nullopt : candidate.info->unavailable;
  }

  // Leaves those that could serve, load aside.
  Candidates sift(Candidates candidates, const Item& item) {
    std::erase_if(candidates, [&](Candidate candidate) {
      auto problem = unavailable(candidate, item);
      if (!problem || problem->reason == Reason::busy) problem = mismatch(candidate, request_, inventory_);
      if (problem) skip_card(candidate, *problem);
      return problem.has_value();
    });
    return candidates;
  }

  std::optional<Problem> refusal(Candidate candidate) const {
    for (const Problem& problem : refusals_) {
      for (const Route& route : candidate.info->routes) {
        // A card that is held is not taken by another route either.
        const bool applies = &route == candidate.route || problem.reason == Reason::busy;
        if (applies && problem.subject == route.device.to_string()) return problem;
      }
    }
    return std::nullopt;
  }

  void offer(Candidate candidate, const Item& item) {
    if (has_card(chosen_, candidate.info) || has_card(runners_up_, candidate.info)) return;
    auto problem = unavailable(candidate, item);
    if (!problem) problem = memory_shortage(candidate, request_);
    if (!problem) problem = refusal(candidate);
    if (!problem && request_.engine.kind && !chosen_.empty() && !done()) {
      problem = clash_in_engine(*request_.engine.kind, candidate, chosen_.front().device());
    }
    if (problem) return skip_card(candidate, *problem);
    (done() ? runners_up_ : chosen_).push_back(candidate);
  }

  void skip(const Problem& problem) {
    if (!std::ranges::contains(skipped_, problem)) skipped_.push_back(problem);
  }

  // A card's routes often fail alike, which is said once.
  void skip_card(Candidate candidate, Problem problem) {
    if (!skipped_cards_.insert({candidate.info, problem.reason}).second) return;
    problem.blocks_gpu = candidate.info->is_gpu();
    if (!first_card_reason_) first_card_reason_ = problem.reason;
    skip(problem);
  }

  static void check_unique(const Item& item, const Candidates& cards) {
    if (cards.size() < 2) return;
    std::vector<std::string> labels;
    for (const Candidate card : cards) labels.push_back(label(card));
    throw Error(Reason::invalid_argument,
                fmt::format("{} fits {}", base::quote(item.text), base::join(labels, " and ")),
                "give more of the UUID, or a device's name");
  }

  static std::string describe_best(const Item& item, std::size_t cards) {
    if (item.type == Type::uuid || item.type == Type::pci) return "asked for as " + item.text;
    const std::string noun = item.type == Type::family || item.only_class ? item.adjective() + " GPU" : "GPU";
    return cards == 1 ? "the only " + noun + " that fits" : "the best of " + base::counted(cards, noun) + " that fit";
  }

  bool is_spare_route(const std::string& name) const {
    return std::any_of(chosen_.begin(), chosen_.end(), [&](Candidate taken) {
      const Route* end = taken.info->routes.data() + taken.info->routes.size();
      return std::any_of(taken.route + 1, end, [&](const Route& route) { return route.device.to_string() == name; });
    });
  }

  Error shortfall() const {
    std::set<const DeviceInfo*> cards;
    for (const auto& [card, reason] : skipped_cards_) cards.insert(card);
    for (const Candidate candidate : chosen_) cards.insert(candidate.info);
    const bool enough_exist = first_card_reason_ && cards.size() >= request_.count;
    return {enough_exist ? *first_card_reason_ : Reason::no_such_device,
            fmt::format("{} were asked for, but only {} can be had{}", base::counted(request_.count, "device"),
                        chosen_.size(), enough_exist ? ": " + skipped_.front().detail : ""),
            "lower the count"};
  }

  Placement placement(const Item& last, const std::vector<Problem>& skipped) const {
    const Candidate first = chosen_.front();
    Placement result;
    result.device = first.device();
    result.info = *first.info;
    result.skipped = skipped;
    result.notes = inventory_.notes;
    result.why = why_;
    result.request = request_;
    result.inventory = inventory_;
    if (last.type == Type::exact && request_.count == 1 && !skipped.empty()) result.why = skipped.front().detail;

    result.dtype = dtype_for(first, request_);
    for (const Candidate candidate : chosen_) {
      result.devices.push_back(candidate.device());
      if (dtype_for(candidate, request_) != result.dtype) result.dtype = DType::f32;
    }
    for (const Candidate candidate : chosen_) add_notes(candidate, result);
    for (const Candidate other : runners_up_) {
      result.runners_up.push_back({other.device(), other.info->name, discovery::why_after(other, chosen_.back())});
    }

    const auto lost = std::find_if(skipped.begin(), skipped.end(), [](const Problem& each) { return each.blocks_gpu; });
    if (last.automatic && first.device().is_cpu() && lost != skipped.end()) result.lost_gpu = *lost;
    return result;
  }

  void add_notes(Candidate candidate, Placement& result) const {
    const std::string_view dtype = to_string(result.dtype);
    if (const Support support = candidate.route->dtypes[result.dtype]; support != Support::native) {
      result.notes.push_back(fmt::format("{} is {} on {}", dtype, to_string(support), label(candidate)));
    }
    if (request_.dtype == DType::f16 && request_.trained_in == DType::bf16) {
      result.notes.emplace_back("the model was trained in bf16, and may overflow in f16");
    }
    if (request_.min_memory > 0 && !candidate.info->memory.free) {
      result.notes.push_back(label(candidate) + " does not tell its free memory, so its total was used");
    }
    const bool build_is_unknown = request_.engine.kind == EngineKind::torch && request_.engine.runtimes.empty();
    if (build_is_unknown && candidate.info == chosen_.front().info && candidate.info->is_gpu() &&
        cards_on(Runtime::cuda, inventory_) > 0 && cards_on(Runtime::hip, inventory_) > 0) {
      result.notes.push_back(fmt::format("PyTorch calls both NVIDIA's and AMD's cards cuda:N; {} needs its {} build",
                                         label(candidate), candidate.device().is_hip() ? "ROCm" : "CUDA"));
    }
    if (candidate.info->unavailable) result.notes.push_back(candidate.info->unavailable->detail);
  }

  const Inventory& inventory_;
  const Request& request_;
  std::span<const Problem> refusals_;
  Candidates all_;

  Candidates chosen_;
  Candidates runners_up_;
  std::string why_;
  std::vector<Problem> skipped_;
  std::set<std::pair<const DeviceInfo*, Reason>> skipped_cards_;
  std::optional<Reason> first_card_reason_;
};

}  // namespace

Report decide(const Inventory& inventory, const Request& request, std::span<const Item> items,
              std::span<const Problem> refusals) {
  Decision decision(inventory, request, refusals);
  for (const Item& item : items) {
    decision.consider(item);
    if (decision.done()) return decision.report(item);
  }
  return decision.report(items.back());
}

}  // namespace anydev::selection
