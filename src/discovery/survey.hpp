#pragma once

#include <optional>
#include <vector>

#include <anydev/device/inventory.hpp>

#include "device/name.hpp"
#include "discovery/merge.hpp"
#include "discovery/settings.hpp"

namespace anydev::discovery {

/// CUDA, HIP and Metal.
std::vector<Family> vendor_families();
/// Those, and wgpu.
std::vector<Family> gpu_families();

/// One look at the machine, which grows as more runtimes are asked.
class Survey {
 public:
  enum class Mode : std::uint8_t {
    /// Asks each driver now, in a helper process.
    fresh,
    /// Takes a driver's last answer, if there is one.
    remembered,
    /// Asks vendors' runtimes in this process, which is about to load one anyway.
    opening,
    /// The same, with their free memory, which costs another library.
    opening_with_load,
  };

  Survey(Mode mode, Settings settings);

  /// Asks, side by side, those that were not asked yet. Plain `wgpu` stands for all its APIs.
  void ask(const std::vector<Family>& families);

  /// The vendors' runtimes to ask first for a GPU of any kind.
  std::vector<Family> first_vendors() const;

  /// Whether the bus, the device nodes or an answer so far hints at a GPU.
  bool suggests_gpu();

  /// Whether each card on the bus is one that a vendor's runtime has shown, or that its mask hides.
  bool knows_every_card();

  /// The CPU, and all that was asked so far.
  Inventory inventory();

  const Settings& settings() const { return settings_; }

  /// Drops the remembered answers.
  static void forget();

 private:
  bool is_opening() const { return mode_ == Mode::opening || mode_ == Mode::opening_with_load; }
  void record(Family family, Inventory answer);
  const std::vector<base::BusGpu>& bus();

  Mode mode_;
  Settings settings_;
  DeviceInfo cpu_;
  Answers answers_;
  std::optional<std::vector<base::BusGpu>> bus_;
};

}  // namespace anydev::discovery
