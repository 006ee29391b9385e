#include "c_api/views.hpp"

#include <algorithm>

namespace anydev::c_api {
namespace {

std::int64_t or_unknown(std::optional<std::uint64_t> number) {
  return number ? static_cast<std::int64_t>(std::min<std::uint64_t>(*number, INT64_MAX)) : ANYDEV_UNKNOWN;
}

template <class Range>
const char* const* names(Arena& arena, const Range& range) {
  return arena.list(range, [&](auto each) { return arena.text(to_string(each)); });
}

const anydev_problem* kept(Arena& arena, const Problem& problem) {
  return arena.keep(anydev_problem{arena.text(problem.subject), arena.text(to_string(problem.reason)),
                                   arena.text(problem.detail), arena.text(problem.remedy), problem.blocks_gpu});
}

const anydev_runner_up* kept(Arena& arena, const RunnerUp& other) {
  return arena.keep(
      anydev_runner_up{arena.text(other.device.to_string()), arena.text(other.name), arena.text(other.why)});
}

const anydev_holder* kept(Arena& arena, const Holder& holder) {
  return arena.keep(anydev_holder{or_unknown(holder.pid), arena.text(holder.user), arena.text(holder.command),
                                  holder.since.value_or(ANYDEV_UNKNOWN)});
}

const anydev_route* kept(Arena& arena, const Route& route) {
  return arena.keep(anydev_route{.device = arena.text(route.device.to_string()),
                                 .runtime = arena.text(to_string(route.device.runtime())),
                                 .driver = arena.text(route.driver),
                                 .f32 = arena.text(to_string(route.dtypes.f32)),
                                 .f16 = arena.text(to_string(route.dtypes.f16)),
                                 .bf16 = arena.text(to_string(route.dtypes.bf16)),
                                 .block_size = or_unknown(route.features.block_size),
                                 .shared_memory = or_unknown(route.features.shared_memory),
                                 .buffer_size = or_unknown(route.features.buffer_size),
                                 .f64 = route.features.f64,
                                 .atomics64 = route.features.atomics64});
}

const anydev_device_info* kept(Arena& arena, const DeviceInfo& info);

template <class Element>
auto all_kept(Arena& arena, const std::vector<Element>& elements) {
  return arena.list(elements, [&](const Element& each) { return kept(arena, each); });
}

const anydev_device_info* kept(Arena& arena, const DeviceInfo& info) {
  return arena.keep(anydev_device_info{.name = arena.text(info.name),
                                       .device_class = arena.text(to_string(info.device_class)),
                                       .uuid = arena.text(info.uuid),
                                       .pci = arena.text(info.pci),
                                       .architecture = arena.text(info.architecture),
                                       .vendor_id = or_unknown(info.vendor_id),
                                       .product_id = or_unknown(info.product_id),
                                       .total_memory = or_unknown(info.memory.total),
                                       .free_memory = or_unknown(info.memory.free),
                                       .gflops = or_unknown(info.gflops),
                                       .threads = or_unknown(info.threads),
                                       .routes = all_kept(arena, info.routes),
                                       .route_count = info.routes.size(),
                                       .holders = all_kept(arena, info.holders),
                                       .holder_count = info.holders.size(),
                                       .unavailable = info.unavailable ? kept(arena, *info.unavailable) : nullptr,
                                       .shares_host_memory = info.memory.shared});
}

}  // namespace

const anydev_setting* const* settings(Arena& arena, const std::map<std::string, std::string>& values) {
  return arena.list(values, [&](const auto& each) {
    return arena.keep(anydev_setting{arena.text(each.first), arena.text(each.second)});
  });
}

anydev_error view_of(Arena& arena, const Error& error) {
  return {arena.text(to_string(error.reason())), arena.text(error.detail()), arena.text(error.remedy()),
          arena.text(error.what())};
}

anydev_inventory_info view_of(Arena& arena, const Inventory& inventory) {
  return {.devices = all_kept(arena, inventory.devices),
          .device_count = inventory.devices.size(),
          .problems = all_kept(arena, inventory.problems),
          .problem_count = inventory.problems.size(),
          .linked = names(arena, inventory.linked),
          .linked_count = inventory.linked.size(),
          .notes = arena.texts(inventory.notes),
          .note_count = inventory.notes.size()};
}

anydev_placement_info view_of(Arena& arena, const Placement& placement) {
  return {.device = arena.text(placement.device.to_string()),
          .dtype = arena.text(to_string(placement.dtype)),
          .why = arena.text(placement.why),
          .summary = arena.text(placement.summary()),
          .info = kept(arena, placement.info),
          .devices = names(arena, placement.devices),
          .device_count = placement.devices.size(),
          .skipped = all_kept(arena, placement.skipped),
          .skipped_count = placement.skipped.size(),
          .runners_up = all_kept(arena, placement.runners_up),
          .runner_up_count = placement.runners_up.size(),
          .notes = arena.texts(placement.notes),
          .note_count = placement.notes.size(),
          .lost_gpu = placement.lost_gpu ? kept(arena, *placement.lost_gpu) : nullptr};
}

anydev_report_info view_of(Arena& arena, const Report& report) {
  return {.placement = report.placement ? arena.keep(anydev_placement(*report.placement)) : nullptr,
          .error = report.error ? arena.keep(view_of(arena, *report.error)) : nullptr,
          .skipped = all_kept(arena, report.skipped),
          .skipped_count = report.skipped.size()};
}

}  // namespace anydev::c_api
