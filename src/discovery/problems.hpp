#pragma once

#include <string>
#include <vector>

#include <anydev/device/info.hpp>

namespace anydev::discovery {

Problem not_linked(Runtime runtime, const std::vector<Runtime>& linked);

/// What is wrong if the device node does not open. A missing one counts only if `kernel_has_driver`, since it is then a
/// container that lacks it; `pass_in` is an example of giving it to one.
std::optional<Problem> access_problem(const std::string& subject, const std::string& node, bool kernel_has_driver,
                                      const char* pass_in);

inline Error to_error(const Problem& problem) { return {problem.reason, problem.detail, problem.remedy}; }

inline Problem to_problem(std::string subject, const Error& error) {
  return {std::move(subject), error.reason(), error.detail(), error.remedy()};
}

}  // namespace anydev::discovery
