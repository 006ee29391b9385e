#include <array>
#include <utility>

#include <anydev/error.hpp>

namespace anydev {

std::string_view to_string(Reason reason) {
  static constexpr auto names = std::to_array<std::string_view>({
      "invalid_argument",    "not_linked",        "no_driver",        "driver_stub",       "driver_mismatch",
      "driver_too_old",      "driver_not_ready",  "driver_error",     "permission_denied", "hidden",
      "no_such_device",      "software_adapter",  "unsupported_arch", "missing_feature",   "busy",
      "insufficient_memory", "excluded_by_units", "probe_crashed",    "probe_timed_out",   "forked_after_init",
      "self_test_failed",    "device_lost",       "out_of_memory",    "invalid_kernel",    "kernel_fault",
  });
  static_assert(names.size() == static_cast<std::size_t>(Reason::kernel_fault) + 1);
  return names.at(static_cast<std::size_t>(reason));
}

Error::Error(Reason reason, std::string detail, std::string remedy)
    : std::runtime_error(remedy.empty() ? detail : detail + "; " + remedy),
      reason_(reason),
      detail_(std::move(detail)),
      remedy_(std::move(remedy)) {}

Error::Error(Error error, Runtime runtime, std::size_t available, std::optional<Reason> cause)
    : Error(std::move(error)) {
  runtime_ = runtime;
  available_ = available;
  cause_ = cause;
}

}  // namespace anydev
