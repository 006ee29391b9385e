#pragma once

#include <optional>
#include <string>

#include <anydev/device/inventory.hpp>

#include "drivers/nvml.hpp"

namespace anydev::discovery {

/// NVML, if it works. Nothing depends on it but free memory and owners, so its failures become notes of the answer.
class Management {
 public:
  Management(const std::string& cuda_path, Inventory& answer);
  Management(const Management&) = delete;
  Management& operator=(const Management&) = delete;
  ~Management();

  /// Fills in the card's free memory, and who computes on it.
  void add_load(DeviceInfo& info) const;

 private:
  bool answered(drivers::nvml::Result result, const DeviceInfo& info, const char* what) const;
  void add_users(drivers::nvml::Handle card, DeviceInfo& info) const;
  bool has_unexplained_memory(drivers::nvml::Handle card, const DeviceInfo& info) const;

  Inventory& answer_;
  std::optional<drivers::nvml::Api> api_;
};

}  // namespace anydev::discovery
