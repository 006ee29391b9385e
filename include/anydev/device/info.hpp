#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <anydev/device/value.hpp>
#include <anydev/dtype.hpp>
#include <anydev/error.hpp>

namespace anydev {

/// In order of preference.
enum class DeviceClass : std::uint8_t { discrete, integrated, virtual_gpu, other, cpu, software };

/// As in JSON; `virtual_gpu` is "virtual".
std::string_view to_string(DeviceClass device_class);

/// Why a runtime or a device cannot be used.
struct Problem {
  /// A runtime or API (`cuda`, `vulkan`), a device (`cuda:1`), a card with no name (`pci:0000:3b:00.0`), or a request.
  std::string subject;
  Reason reason = Reason::no_such_device;
  std::string detail;
  std::string remedy = {};
  /// False where nothing is lost by it, as with a missing CUDA driver on a machine with no NVIDIA card.
  bool blocks_gpu = false;

  bool operator==(const Problem&) const = default;
};

/// In bytes. For the CPU, what this process may use.
struct Memory {
  std::optional<std::uint64_t> total;
  std::optional<std::uint64_t> free;
  /// A GPU's memory is the host's.
  bool shared = false;

  bool operator==(const Memory&) const = default;
};

/// What a route offers, or what a request needs. An empty limit is unknown, or not needed.
struct Features {
  bool f64 = false;
  bool atomics64 = false;
  /// Threads in a block.
  std::optional<std::uint64_t> block_size = {};
  /// Bytes for a block.
  std::optional<std::uint64_t> shared_memory = {};
  /// Bytes in one buffer.
  std::optional<std::uint64_t> buffer_size = {};

  bool operator==(const Features&) const = default;
};

/// One way to reach a physical device.
struct Route {
  Device device;
  /// As this API sees it: GL seldom knows that a card is discrete.
  DeviceClass device_class = DeviceClass::other;
  DTypeSupport dtypes = {};
  Features features = {};
  /// The driver's name and version.
  std::string driver = {};

  bool operator==(const Route&) const = default;
};

/// A process that has a lease. What is unknown is empty. The text is safe to print.
struct Holder {
  /// As it knows itself, which in a container is not as others do.
  std::optional<std::uint32_t> pid;
  std::string user;
  std::string command;
  /// As `std::time` counts.
  std::optional<std::int64_t> since;

  bool operator==(const Holder&) const = default;
};

/// "process 4242 (alice: python train.py)".
std::string to_string(const Holder& holder);

/// One physical device. What is unknown is empty.
struct DeviceInfo {
  std::string name;
  DeviceClass device_class = DeviceClass::other;
  /// `GPU-...` or `MIG-...`, as the vendor's visibility variable takes it.
  std::string uuid;
  /// `0000:3b:00.0`.
  std::string pci;
  std::optional<std::uint32_t> vendor_id;
  std::optional<std::uint32_t> product_id;
  /// `sm_90`, `gfx90a:sramecc+:xnack-`, `apple9`, `x86-64-v3`.
  std::string architecture;
  Memory memory;
  /// Peak f32 throughput, estimated from the driver's figures. It serves to rank.
  std::optional<std::uint64_t> gflops;
  /// Best first; never empty.
  std::vector<Route> routes;
  /// Why no request but the exact name of a wgpu route gets it: `hidden` or `busy`.
  std::optional<Problem> unavailable;
  /// Its driver does not say which card it is, and it may be one of the others. Only a request for its API gets it.
  bool may_be_duplicate = false;
  /// The ids of the processes that compute on it, where the driver tells.
  std::vector<std::uint32_t> processes;
  /// The driver names no process, as in some containers, yet more memory is in use than an idle card needs.
  bool has_unseen_user = false;
  /// Who leases it, outermost lease first. Only `discover` fills it in.
  std::vector<Holder> holders;

  /// The CPU's: how many threads to run, the physical cores in the affinity mask, and the usable extensions.
  std::optional<std::uint32_t> threads;
  std::optional<std::uint32_t> cores;
  std::vector<std::string> instruction_sets;

  bool is_gpu() const { return device_class < DeviceClass::cpu; }
  bool operator==(const DeviceInfo&) const = default;
};

/// The physical device behind a name, from the drivers' remembered answers. Throws as the named constructors do.
DeviceInfo describe(Device device);

}  // namespace anydev
