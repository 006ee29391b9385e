#pragma once

#include <string>
#include <vector>

#include <anydev/device/info.hpp>

namespace anydev::discovery {

Problem not_linked(Runtime runtime, const std::vector<Runtime>& linked);

inline Error to_error(const Problem& problem) { return {problem.reason, problem.detail, problem.remedy}; }

inline Problem to_problem(std::string subject, const Error& error) {
  return {std::move(subject), error.reason(), error.detail(), error.remedy()};
}

}  // namespace anydev::discovery
