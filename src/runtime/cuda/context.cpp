#include "runtime/cuda/context.hpp"

#include <fmt/format.h>

#include "base/fork.hpp"
#include "base/text.hpp"
#include "discovery/probes/readings.hpp"

namespace anydev::runtime::cuda {
namespace {

/// After these, the context can do nothing more: a failed memory check, a bad address or instruction, a watchdog, an
/// assertion, and the like.
constexpr auto sticky_errors =
    std::to_array<driver::Result>({214, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911});

std::string driver_library() {
  if (std::optional<std::string> library = driver::find_library()) return *library;
  throw Error(Reason::no_driver, "the CUDA driver, libcuda.so.1, is not found", "install the NVIDIA driver");
}

}  // namespace

Context::Context(Device device, const DeviceInfo& info)
    : api(driver_library()), device_(device), fork_generation_(base::fork_generation()) {
  check(api.init(0), "starting the driver");
  check(api.device(&card_, static_cast<int>(device.index())), "finding the card");

  // An ordinal belongs to one process, and the description may have come from another. Its prefix may be "MIG-".
  constexpr std::size_t prefix = 4;
  driver::Uuid uuid{};
  auto* const read_uuid = api.device_uuid != nullptr ? api.device_uuid : api.card_uuid;
  if (!info.uuid.empty() && read_uuid != nullptr) {
    check(read_uuid(&uuid, card_), "identifying the card");
    if (const std::string found = discovery::format_uuid(uuid.bytes); !found.ends_with(info.uuid.substr(prefix))) {
      throw Error(Reason::no_such_device,
                  fmt::format("{} is {} in this process, and {} was chosen", device.to_string(), found, info.uuid),
                  "set CUDA_VISIBLE_DEVICES before anything starts CUDA");
    }
  }
  check(api.retain_context(&context_, card_), "opening the card");
}

Context::~Context() {
  if (fork_generation_ == base::fork_generation()) api.release_context(card_);
}

driver::Result Context::enter() const noexcept {
  if (fork_generation_ != base::fork_generation()) return driver::error_not_initialized;
  return is_lost() ? lost_by_.load() : api.push_context(context_);
}

void Context::leave() const noexcept {
  driver::Context popped = nullptr;
  api.pop_context(&popped);
}

void Context::check(driver::Result result, const char* doing) const {
  if (result == driver::success) return;
  const std::string detail = fmt::format("{} gave {} while {}", device_.to_string(), api.describe(result), doing);
  if (base::contains(sticky_errors, result)) {
    lost_by_ = result;
    throw Error(Reason::device_lost, detail,
                "CUDA needs a new process after this; if a kernel opts out of checks, suspect it first");
  }
  switch (result) {
    case driver::error_out_of_memory: throw Error(Reason::out_of_memory, detail, "free memory on the card");
    case driver::error_device_unavailable:
      throw Error(Reason::busy, detail, "another process holds the card; wait, or take another");
    case driver::error_ptx_version: throw Error(Reason::driver_too_old, detail, "update the NVIDIA driver");
    case driver::error_not_initialized:
      throw Error(Reason::forked_after_init, detail, "fork before anything starts CUDA, or start the child with exec");
    default: throw Error(Reason::driver_error, detail, "look in the kernel's log (dmesg)");
  }
}

std::uint32_t Context::attribute(int which) const {
  int value = 0;
  check(api.device_attribute(&value, which, card_), "describing the card");
  return static_cast<std::uint32_t>(value);
}

}  // namespace anydev::runtime::cuda
