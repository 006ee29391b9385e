#include <anydev/device/lease.hpp>

#include "c_api/boundary.hpp"
#include "c_api/request.hpp"
#include "c_api/views.hpp"

using namespace anydev;
using namespace anydev::c_api;

// NOLINTNEXTLINE(readability-identifier-naming): it is C's name.
struct anydev_lease {
  explicit anydev_lease(Lease taken) : value(std::move(taken)), placement(value.placement()) {
    const auto variables = value.environment();
    view = {&placement, settings(arena, variables), variables.size()};
  }

  Lease value;
  anydev_placement placement;
  Arena arena;
  anydev_lease_info view;
};

namespace {

LeaseOptions to_options(const anydev_lease_options* options) {
  if (options == nullptr) return {};
  check_size(options, sizeof(anydev_lease_options), "anydev_lease_options");
  LeaseOptions result{
      .wait = Seconds(options->wait_seconds), .share = options->share, .label = std::string(or_empty(options->label))};
  if (options->on_wait != nullptr) {
    result.on_wait = [=](const std::string& obstacles) { options->on_wait(obstacles.c_str(), options->context); };
  }
  if (options->keep_waiting != nullptr) result.keep_waiting = [=] { return options->keep_waiting(options->context); };
  return result;
}

}  // namespace

anydev_error* anydev_lease_acquire(const anydev_request* request, const anydev_lease_options* options,
                                   anydev_lease** lease) {
  return give(lease, "lease",
              [&] { return new anydev_lease(anydev::lease(to_request(request), to_options(options))); });
}

const anydev_lease_info* anydev_lease_get(const anydev_lease* lease) {
  return lease != nullptr ? &lease->view : nullptr;
}

bool anydev_lease_is_held(const anydev_lease* lease) { return lease != nullptr && lease->value.held(); }

anydev_error* anydev_lease_hold_across_exec(anydev_lease* lease) {
  return guarded([&] { required(lease, "lease")->value.hold_across_exec(); });
}

void anydev_lease_free(anydev_lease* lease) { delete lease; }
