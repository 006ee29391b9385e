#include "discovery/problems.hpp"

#include <fmt/core.h>

#include <array>

#include "base/files.hpp"
#include "base/text.hpp"

namespace anydev::discovery {

Problem not_linked(Runtime runtime, const std::vector<Runtime>& linked) {
  constexpr std::array options{"ANYDEV_CUDA", "ANYDEV_HIP", "ANYDEV_METAL", "ANYDEV_WGPU"};
  const auto option = static_cast<std::size_t>(runtime);
  return {std::string(to_string(runtime)), Reason::not_linked,
          fmt::format("{} is not in this build, which has {}", to_string(runtime), base::join_names(linked)),
          option < options.size() ? fmt::format("build anydev with -D{}=ON", options.at(option)) : ""};
}

std::optional<Problem> access_problem(const std::string& subject, const std::string& node, bool kernel_has_driver,
                                      const char* pass_in) {
  const std::error_code error = base::try_open(node);
  const bool missing = error == std::errc::no_such_file_or_directory;
  if (!error || (missing && !kernel_has_driver)) return std::nullopt;

  Problem problem{subject, Reason::permission_denied, fmt::format("{} does not open: {}", node, error.message()), "",
                  true};
  if (error == std::errc::permission_denied) {
    const std::string group = base::group_of(node);
    problem.remedy = group == "root"
                         ? "only root may use it: give it a group, such as render, with a udev rule"
                         : fmt::format("join its group (sudo usermod -aG {} $USER), then log in again", group);
  } else if (missing || error == std::errc::operation_not_permitted) {
    problem.remedy = fmt::format("in a container or a job, pass the device in ({})", pass_in);
  } else {
    problem.reason = Reason::driver_error;
    problem.remedy = "the kernel's driver refuses it: look in the kernel's log (dmesg)";
  }
  return problem;
}

}  // namespace anydev::discovery
