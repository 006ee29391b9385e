#include "discovery/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <compare>

namespace anydev {

std::string_view to_string(DeviceClass device_class) {
  constexpr std::array names{"discrete", "integrated", "virtual", "other", "cpu", "software"};
  return names.at(static_cast<std::size_t>(device_class));
}

namespace discovery {
namespace {

// Less is better, and earlier members decide. Load has no part in it.
struct Rank {
  DeviceClass tier;
  bool through_wgpu;
  std::uint64_t slowness;
  std::uint64_t smallness;
  Runtime runtime;
  std::ptrdiff_t api;
  std::size_t index;

  auto operator<=>(const Rank&) const = default;
};

Rank rank_of(Candidate candidate) {
  const DeviceInfo& info = *candidate.info;
  const Device device = candidate.device();
  return {.tier = info.device_class == DeviceClass::other ? DeviceClass::virtual_gpu : info.device_class,
          .through_wgpu = device.is_wgpu(),
          .slowness = ~info.gflops.value_or(0),
          .smallness = ~info.memory.total.value_or(0),
          .runtime = device.runtime(),
          .api = std::find(graphics_apis.begin(), graphics_apis.end(), device.api()) - graphics_apis.begin(),
          .index = device.index()};
}

bool is_better(Candidate left, Candidate right) { return rank_of(left) < rank_of(right); }

}  // namespace

std::vector<Candidate> ranked(const Inventory& inventory) {
  std::vector<Candidate> candidates;
  for (const DeviceInfo& info : inventory.devices) {
    for (const Route& route : info.routes) candidates.push_back({&info, &route});
  }
  std::sort(candidates.begin(), candidates.end(), is_better);
  return candidates;
}

std::string why_after(Candidate worse, Candidate better) {
  const Rank loser = rank_of(worse);
  const Rank winner = rank_of(better);
  if (loser.tier != winner.tier) {
    return fmt::format("{} ranks below {}", to_string(worse.info->device_class), to_string(better.info->device_class));
  }
  if (loser.through_wgpu != winner.through_wgpu) return "a vendor's own runtime ranks above wgpu";
  if (loser.slowness != winner.slowness) {
    if (!worse.info->gflops) return "its throughput is unknown";
    return fmt::format("it is slower: about {} GFLOP/s against {}", *worse.info->gflops, *better.info->gflops);
  }
  if (loser.smallness != winner.smallness) return "it has less memory";
  return "it is as good, and comes later";
}

void sort_by_rank(std::vector<DeviceInfo>& devices) {
  for (DeviceInfo& info : devices) {
    std::sort(info.routes.begin(), info.routes.end(),
              [&](const Route& left, const Route& right) { return is_better({&info, &left}, {&info, &right}); });
  }
  std::sort(devices.begin(), devices.end(), [](const DeviceInfo& left, const DeviceInfo& right) {
    return is_better({&left, left.routes.data()}, {&right, right.routes.data()});
  });
}

}  // namespace discovery
}  // namespace anydev
