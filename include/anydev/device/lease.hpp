#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <anydev/device/info.hpp>
#include <anydev/device/placement.hpp>
#include <anydev/device/request.hpp>

namespace anydev {

/// Any `std::chrono::duration` converts to it. That header is not included, since it would double the time that a
/// user's file takes to compile.
struct Seconds {
  constexpr explicit Seconds(double seconds = 0) : count(seconds) {}
  template <class Duration, class Period = Duration::period>
  constexpr Seconds(Duration time) : count(static_cast<double>(time.count()) * Period::num / Period::den) {}

  double count;
};

struct LeaseOptions {
  static constexpr Seconds forever{std::numeric_limits<double>::infinity()};

  /// How long to wait for GPUs that are in use. Those who wait are served in the order in which they came.
  Seconds wait{0};
  /// Also take a card on which others compute without a lease. A leased card is never shared.
  bool share = false;
  /// What all users see as the holder's command. By default, the program's name and its script or subcommand.
  std::string label = {};

  // Both are called on the thread that waits. What they throw ends the wait, and reaches the caller.

  /// Gets one line that says what is in the way: when the wait begins, and, ever less often, if it has changed.
  std::function<void(const std::string& obstacles)> on_wait = {};
  /// Called at least four times a second, except while a driver is being asked. False ends the wait as a timeout does.
  std::function<bool()> keep_waiting = {};
};

/// The sole use of some GPUs, among all on this machine who ask for leases. It ends when it is released or destroyed,
/// or when its process ends in any way. A forked child has no part in it: its copy neither holds nor releases anything.
class Lease {
 public:
  Lease(Lease&& other) noexcept;
  Lease& operator=(Lease&& other) noexcept;
  ~Lease();

  /// Stays valid after `release`.
  const Placement& placement() const { return placement_; }
  /// False once released, in a forked child, and for the CPU, which is never leased.
  bool held() const;
  /// Does nothing the second time.
  void release() noexcept;

  /// Variables to set for a child that is to run under this lease: `child_environment` of the placement, and one that
  /// lets the child lease these cards again.
  std::map<std::string, std::string> environment() const;

  /// For a launcher that is about to call `exec`: the lease then lasts until this process has ended, whatever
  /// descriptors the new program closes, and beyond that while a process that it started keeps the inherited one.
  void hold_across_exec();

 private:
  friend Lease lease(const Request& request, const LeaseOptions& options);
  struct Hold;
  Lease(Placement placement, std::unique_ptr<Hold> hold);

  Placement placement_;
  std::unique_ptr<Hold> hold_;
};

/// Chooses and claims in one step: `request.count` GPUs, or none. Any thread may call it, and two leases of one process
/// exclude each other like any others.
///
/// Load never gets the caller a lesser kind of device. Each item of the request stands for the cards that are like the
/// one it would get on an idle machine, so `auto` is the CPU only where no GPU could ever serve; `gpu,cpu` falls back.
///
/// Throws `busy` or `insufficient_memory` when the wait is over, and at once what `select` would if no wait can help.
[[nodiscard]] Lease lease(const Request& request = {}, const LeaseOptions& options = {});

/// Who holds that card now, outermost lease first. `discover` gives the same for every card.
std::vector<Holder> holders(const DeviceInfo& card);

}  // namespace anydev
