#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

#include <anydev/anydev.hpp>

namespace anydev::testing {

namespace k = anydev::lang;

/// What the suite runs on: "interpreter", "checker", "ptxas", "cpu/" and each instruction set that this CPU has, and
/// every other device.
const std::vector<std::string>& subjects();

/// Throws `not_linked` for a device that this build cannot run kernels on.
Client client_of(const std::string& subject);

/// Each test of this fixture runs on every subject.
class Conformance : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  /// A fault that a test did not expect fails it.
  void TearDown() override;

  const Client& client() const { return *client_; }
  bool is_interpreter() const { return GetParam() == "interpreter" || GetParam() == "checker"; }
  /// Whether a fault's message has the line and the index.
  bool locates_faults() const { return client().device().is_cpu(); }

 private:
  std::optional<Client> client_;
};

}  // namespace anydev::testing
