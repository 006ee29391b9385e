#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <anydev/device/runtime.hpp>

namespace anydev {

/// Why something could not be done. JSON uses the same words.
enum class Reason {
  invalid_argument,
  not_linked,
  no_driver,
  driver_stub,
  driver_mismatch,
  driver_too_old,
  driver_not_ready,
  driver_error,
  permission_denied,
  hidden,
  no_such_device,
  software_adapter,
  unsupported_arch,
  missing_feature,
  busy,
  insufficient_memory,
  excluded_by_units,
  probe_crashed,
  probe_timed_out,
  forked_after_init,
  self_test_failed,
  device_lost,
  out_of_memory,
  invalid_kernel,
  kernel_fault,
};

std::string_view to_string(Reason reason);

/// The one exception that anydev throws. `what()` is the detail, then the remedy.
class Error : public std::runtime_error {
 public:
  Error(Reason reason, std::string detail, std::string remedy = {});
  /// For a device that was named and is not there.
  Error(Error error, Runtime runtime, std::size_t available, std::optional<Reason> cause);

  Reason reason() const noexcept { return reason_; }
  /// What happened.
  const std::string& detail() const noexcept { return detail_; }
  /// What to do about it; may be empty.
  const std::string& remedy() const noexcept { return remedy_; }

  /// From `Device`'s named constructors: the runtime asked, how many such devices it has, and the driver's reason.
  std::optional<Runtime> runtime() const noexcept { return runtime_; }
  std::size_t available() const noexcept { return available_; }
  std::optional<Reason> cause() const noexcept { return cause_; }

 private:
  Reason reason_;
  std::string detail_;
  std::string remedy_;
  std::optional<Runtime> runtime_;
  std::size_t available_ = 0;
  std::optional<Reason> cause_;
};

}  // namespace anydev
