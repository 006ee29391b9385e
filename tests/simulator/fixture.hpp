#pragma once

#include <gtest/gtest.h>

#include "selection/inventories.hpp"
#include "simulator/machine.hpp"

namespace anydev {

using simulated::amd;
using simulated::apple;
using simulated::intel;
using simulated::llvmpipe;
using simulated::nvidia;

/// A test on a simulated machine.
struct OnMachine : testing::Test {
  simulated::Machine machine;

  /// What the request gets. Asking only some drivers, asking all, and replaying a saved inventory must agree.
  static std::string choice(const Request& request) {
    std::string lazy = outcome(explain(request));
    EXPECT_EQ(outcome(request, parse_inventory(to_json(discover()))), lazy) << "when replayed: " << request.text;
    return lazy;
  }

  static Error refusal(const Request& request) {
    return error_of([&] { select(request); });
  }

  /// Each device's routes, best first: "cuda:0 vulkan:0 | cpu".
  static std::string routes(const Inventory& inventory = discover()) {
    std::string text;
    for (const DeviceInfo& info : inventory.devices) {
      text += text.empty() ? "" : " |";
      for (const Route& route : info.routes) text += (text.empty() ? "" : " ") + route.device.to_string();
    }
    return text;
  }

  /// Those that block a GPU.
  static std::vector<Problem> faults(Inventory inventory = discover()) {
    std::erase_if(inventory.problems, [](const Problem& problem) { return !problem.blocks_gpu; });
    return inventory.problems;
  }

  static Request needing(const char* text, std::uint64_t memory) {
    Request request(text);
    request.min_memory = memory;
    return request;
  }
};

inline bool has(const std::string& text, const std::string& part) { return text.contains(part); }

}  // namespace anydev
