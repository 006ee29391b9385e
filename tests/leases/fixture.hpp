#pragma once

#include <unistd.h>

#include <chrono>

#include "leases/job.hpp"
#include "simulator/fixture.hpp"

namespace anydev {

struct Leasing : OnMachine {
  static inline const LeaseOptions patiently{.wait = std::chrono::minutes(2)};

  void add_cards(int count) {
    for (int added = 0; added < count; ++added) machine.add(nvidia());
  }

  static Request several(std::size_t count, const char* text = "auto") {
    Request request(text);
    request.count = count;
    return request;
  }

  static std::string name_of(const Lease& lease) {
    return outcome({.placement = lease.placement(), .error = {}, .skipped = {}});
  }

  /// What a lease that is given back at once gets: the devices' names, or the error's reason.
  static std::string attempt(const Request& request = {}, const LeaseOptions& options = {}) {
    try {
      return name_of(lease(request, options));
    } catch (const Error& error) {
      return std::string(to_string(error.reason()));
    }
  }

  static Error denial(const Request& request = {}, const LeaseOptions& options = {}) {
    return error_of([&] { lease(request, options).release(); });
  }

  static std::string process(pid_t id = getpid()) { return "process " + std::to_string(id); }
};

}  // namespace anydev
