#include <stdexcept>

#include <anydev/device.hpp>

#include "harness/benchmark.hpp"
#include "harness/sides.hpp"
#include "sides/paths.hpp"

namespace bench {
namespace {

const std::string wgpu_lister = in_tree("bin/bench-side-list_wgpu");

// Mesa complains on standard error if this is not set. No display is in that folder.
Command quiet(Command command) {
  command.environment["XDG_RUNTIME_DIR"] = in_tree("bin");
  return command;
}

auto has_text(std::string wanted) {
  return [wanted = std::move(wanted)](const std::string& output) {
    if (!output.contains(wanted)) throw std::runtime_error("its output lacks " + wanted);
  };
}

std::vector<Entrant> choosing(const Options& /*options*/) {
  std::vector<Entrant> entrants{
      whole_process("anydev", {{in_tree("bin/anydev"), "select"}}, [](const std::string& output) {
        if (output != "cpu\n") throw std::runtime_error("this needs a machine with no GPU");
      })};
  // Each peer lists through one driver alone, which is its quickest.
  const Side opencl = pocl().front();
  entrants.push_back(
      whole_process("clinfo", {{"clinfo", "--list"}, opencl.command.environment}, has_text("Device #0")));
  for (const Side& side : lavapipe()) {
    entrants.push_back(
        whole_process("wgpu", quiet({{wgpu_lister, "vulkan"}, side.command.environment}), has_text("llvmpipe")));
    entrants.back().setting = side.setting;
  }
  return entrants;
}

std::vector<Entrant> listing(const Options& /*options*/) {
  const auto names_every_route = [routes = anydev::Device::enumerate_all()](const std::string& output) {
    for (const anydev::Device route : routes) has_text(route.to_string())(output);
  };
  return {whole_process("anydev", quiet({{in_tree("bin/anydev"), "list"}}), names_every_route),
          whole_process("wgpu", quiet({{wgpu_lister, "all"}}), has_text("llvmpipe"))};
}

const Register select_auto{{
    .id = "select.auto",
    .peer = "the faster of wgpu and clinfo",
    .target = 5,
    .cases = {{"anydev select", choosing}},
}};

const Register select_list{{
    .id = "select.list",
    .peer = "wgpu's list of all its APIs",
    .target = 1,
    .cases = {{"anydev list", listing}},
}};

}  // namespace
}  // namespace bench
