#include "drivers/cuda.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/pci_address.hpp"
#include "base/pci_bus.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "discovery/masks.hpp"
#include "discovery/probes/nvml.hpp"
#include "discovery/probes/probe.hpp"
#include "discovery/probes/readings.hpp"
#include "discovery/problems.hpp"

namespace anydev::discovery {
namespace {

namespace cuda = drivers::cuda;

constexpr const char* pass_in = "docker run --gpus all";

Problem nothing_visible(const std::string& said) {
  const bool kernel_has_driver = base::exists("/proc/driver/nvidia/version");
  if (auto problem = access_problem("cuda", "/dev/nvidiactl", kernel_has_driver, pass_in)) return *problem;
  if (auto problem = hidden_by_masks(Runtime::cuda, read_settings().variables)) return *problem;
  return {"cuda", Reason::no_such_device, "CUDA finds no GPU: " + said,
          fmt::format("load the kernel's driver (modprobe nvidia); in a container, pass the device in ({})", pass_in)};
}

Problem start_up_problem(const cuda::Api& api, cuda::Result result) {
  const std::string said = fmt::format("{} gives {}", api.path, api.describe(result));
  const auto fault = [&](Reason reason, const char* meaning, const std::string& remedy) {
    return Problem{"cuda", reason, fmt::format("{}: {}", meaning, said), remedy, reason != Reason::driver_stub};
  };
  switch (result) {
    case cuda::error_no_device:
    case cuda::error_invalid_device: return nothing_visible(said);
    case cuda::error_stub_library:
      return fault(Reason::driver_stub, "the toolkit's stub was loaded in place of a driver",
                   "take its folder off LD_LIBRARY_PATH, and install NVIDIA's driver if there is none");
    case cuda::error_driver_mismatch:
      return fault(Reason::driver_mismatch, "NVIDIA's library and kernel module differ in version",
                   "reboot, to finish the driver's upgrade");
    case cuda::error_compat_not_supported:
      return fault(Reason::driver_mismatch, "this card cannot use CUDA's forward-compatibility library",
                   "remove cuda-compat or take it off the library path, or upgrade the host's driver");
    case cuda::error_system_not_ready:
      return fault(Reason::driver_not_ready, "a service that CUDA needs is not running",
                   "start nvidia-fabricmanager, at the driver's version");
    case cuda::error_not_licensed:
      return fault(Reason::driver_not_ready, "the virtual GPU has no licence", "check nvidia-gridd and its server");
    case cuda::error_not_initialized:
      return fault(Reason::forked_after_init, "CUDA cannot start, as happens after a fork of a process that used it",
                   "open devices after forking, or start workers with exec");
    default: break;
  }
  if (result >= cuda::error_first_mps && result <= cuda::error_last_mps) {
    return fault(Reason::driver_not_ready, "the MPS server is down or full", "restart nvidia-cuda-mps-control");
  }

  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm"}) {
    if (auto problem = access_problem("cuda", node, false, pass_in)) return *problem;
  }
  if (result == cuda::error_unknown && !base::exists("/dev/nvidia-uvm") && !base::exists("/dev/dxg")) {
    return fault(Reason::driver_error, "CUDA cannot start",
                 "create /dev/nvidia-uvm (nvidia-modprobe -u -c 0); in a container, pass that device in");
  }
  return fault(Reason::driver_error, "CUDA cannot start",
               "reload the nvidia_uvm module or reboot, and look in the kernel's log (dmesg)");
}

int lanes_of(int capability) {
  if (capability < 50) return 192;
  return capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
}

DTypeSupport dtypes_of(int capability, const std::string& name) {
  const bool is_slow = capability == 61 || (capability == 75 && name.contains("GTX 16"));
  return {.f16 = capability < 53 ? Support::emulated
                 : is_slow       ? Support::slow
                                 : Support::native,
          .bf16 = capability >= 80 ? Support::native : Support::emulated};
}

class Card {
 public:
  Card(const cuda::Api& api, Device device) : api_(api), device_(device) {
    check(api.device(&handle_, static_cast<int>(device.index())));
  }

  DeviceInfo describe(const std::string& driver) const {
    std::array<char, 256> name{};
    check(api_.device_name(name.data(), name.size(), handle_));
    std::size_t bytes = 0;
    check(api_.device_memory(&bytes, handle_));
    const int major = attribute(cuda::attribute_major);
    const int minor = attribute(cuda::attribute_minor);
    if (major < 1 || major > 99 || minor < 0 || minor > 9) {
      throw Error(Reason::driver_error, fmt::format("its compute capability reads {}.{}", major, minor));
    }
    const int capability = major * 10 + minor;
    const bool integrated = attribute(cuda::attribute_integrated) == 1;
    const auto total = positive(static_cast<std::int64_t>(bytes));

    DeviceInfo info;
    info.name = base::driver_text(name);
    info.device_class = integrated ? DeviceClass::integrated : DeviceClass::discrete;
    info.uuid = uuid(info.name);
    info.pci = pci_address();
    info.vendor_id = base::vendor_nvidia;
    info.architecture = fmt::format("sm_{}", capability);
    info.memory = integrated ? shared_memory(total, {}) : Memory{total, {}};
    info.gflops = estimate_gflops(attribute(cuda::attribute_multiprocessors), lanes_of(capability),
                                  attribute(cuda::attribute_clock_khz));
    const int shared =
        std::max(attribute(cuda::attribute_shared_memory), attribute(cuda::attribute_shared_memory_opt_in));
    const Features features{true, true, positive(attribute(cuda::attribute_block_size)), positive(shared), total};
    info.routes = {{device_, info.device_class, dtypes_of(capability, info.name), features, driver}};
    return info;
  }

  std::optional<Problem> refusal(const DeviceInfo& info, std::uint32_t caller) const {
    const std::string name = fmt::format("{} ({})", device_.to_string(), info.name);
    const int mode = attribute(cuda::attribute_compute_mode);
    if (mode == cuda::compute_mode_prohibited) {
      return Problem{device_.to_string(), Reason::busy, name + " is in a compute mode that prohibits all use",
                     "an administrator can allow it: nvidia-smi -c DEFAULT", true};
    }
    // An MPS server holds the card in order to share it.
    const auto admits = [&](std::uint32_t id) { return id == caller || base::process_name(id) == "nvidia-cuda-mps"; };
    if (mode != cuda::compute_mode_exclusive || info.processes.empty() ||
        std::any_of(info.processes.begin(), info.processes.end(), admits)) {
      return std::nullopt;
    }
    return Problem{
        device_.to_string(), Reason::busy,
        fmt::format("{} is in exclusive-process mode, and process {} holds it", name, info.processes.front()),
        "wait for it, or use another card", true};
  }

 private:
  void check(cuda::Result result) const {
    if (result != cuda::success) throw Error(Reason::driver_error, api_.describe(result));
  }

  // False for what this driver could never tell. After any other failure, going on would describe another card.
  bool answered(cuda::Result result) const {
    if (result == cuda::error_invalid_value || result == cuda::error_not_supported) return false;
    check(result);
    return true;
  }

  // 0 if the driver does not know it.
  int attribute(int which) const {
    int value = 0;
    return answered(api_.device_attribute(&value, which, handle_)) ? value : 0;
  }

  std::string uuid(const std::string& name) const {
    const auto read = [&](auto* function) {
      cuda::Uuid id{};
      return function != nullptr && answered(function(&id, handle_)) ? format_uuid(id.bytes) : "";
    };
    // Under MIG the newer call names the slice, and the older one its card.
    std::string card = read(api_.card_uuid);
    std::string slice = read(api_.device_uuid);
    if (slice.empty()) return card;
    return (!card.empty() && slice != card) || name.contains(" MIG ") ? slice.replace(0, 3, "MIG") : slice;
  }

  std::string pci_address() const {
    std::array<char, 32> text{};
    auto* const read = api_.device_pci_address;
    if (read == nullptr || !answered(read(text.data(), text.size(), handle_))) return {};
    return base::canonical_pci_address(base::driver_text(text)).value_or("");
  }

  const cuda::Api& api_;
  Device device_;
  cuda::Handle handle_ = 0;
};

Inventory ask(const Question& question) {
  const cuda::Api api(question.library);
  int number = 0;
  if (api.driver_version != nullptr) api.driver_version(&number);
  const std::string version = number > 0 ? fmt::format("{}.{}", number / 1000, number % 1000 / 10) : "";
  Inventory answer;
  answer.drivers.push_back({"CUDA", api.path, version});

  int count = 0;
  cuda::Result result = api.init(0);
  if (result == cuda::success) result = api.device_count(&count);
  if (result != cuda::success || count == 0) {
    answer.problems = {result == cuda::success ? nothing_visible(api.path + " counts none")
                                               : start_up_problem(api, result)};
    return answer;
  }

  std::optional<Management> management;
  if (question.with_load) management.emplace(api.path, answer);
  read_cards(answer, Runtime::cuda, count, [&](Device device) {
    const Card card(api, device);
    DeviceInfo info = card.describe(std::string(base::trim("CUDA " + version)));
    if (management) management->add_load(info);
    info.unavailable = card.refusal(info, question.caller);
    return info;
  });
  return answer;
}

}  // namespace

const Probe cuda_probe{{Runtime::cuda},
                       cuda::find_library,
                       "NVIDIA's driver (libcuda.so.1) was not found",
                       "install NVIDIA's driver; in a container, pass the device in (docker run --gpus all)",
                       ask};

}  // namespace anydev::discovery
