#include "discovery/problems.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace anydev::discovery {

Problem not_linked(Runtime runtime, const std::vector<Runtime>& linked) {
  constexpr std::array options{"ANYDEV_CUDA", "ANYDEV_HIP", "ANYDEV_METAL", "ANYDEV_WGPU"};
  const auto option = static_cast<std::size_t>(runtime);
  return {std::string(to_string(runtime)), Reason::not_linked,
          fmt::format("{} is not in this build, which has {}", to_string(runtime), base::join_names(linked)),
          option < options.size() ? fmt::format("build anydev with -D{}=ON", options.at(option)) : ""};
}

}  // namespace anydev::discovery
