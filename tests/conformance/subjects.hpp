#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <anydev/anydev.hpp>

namespace anydev::testing {

namespace k = anydev::lang;

/// What the suite runs on: "interpreter", "checker", "ptxas", "hiprtc" if ANYDEV_TEST_ROCM is set, "cpu/" and each
/// instruction set that this CPU has, and every other device.
const std::vector<std::string>& subjects();

/// Throws `not_linked` for a device that this build cannot run kernels on, and `missing_feature` if none could.
/// "ptxas/checker" assembles kernels in the forms that they take only on CUDA, and runs them in the checker;
/// "ptxas/by_warps/checker" does so for a card without `matrix_groups`.
Client client_of(const std::string& subject);

/// As it ends a test's name: "vulkan_0".
std::string name_of_subject(const ::testing::TestParamInfo<std::string>& subject);

/// Each test of this fixture runs on every subject.
class Conformance : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  /// A fault that a test did not expect fails it.
  void TearDown() override;

  virtual Client open_subject() const { return client_of(GetParam()); }
  const Client& client() const { return *client_; }
  bool is_interpreter() const { return GetParam() == "interpreter" || GetParam() == "checker"; }
  /// Whether a fault's message has the line and the index.
  bool locates_faults() const { return client().device().is_cpu(); }

  /// Runs part of a test. If a kernel in it is refused for a feature that the device declares missing, the test goes
  /// on, and is counted as skipped unless it fails.
  void where_offered(const std::function<void()>& part);
  /// The same, for a part that holds floats to IEEE 754 without asking for `FloatMode::strict`.
  void where_floats_are_ieee(const std::function<void()>& part);

 private:
  std::optional<Client> client_;
  /// A property that kept part of the test from running.
  std::string lacked_;
};

}  // namespace anydev::testing
