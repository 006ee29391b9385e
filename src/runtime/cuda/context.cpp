#include "runtime/cuda/context.hpp"

#include "base/text.hpp"
#include "discovery/probes/readings.hpp"

namespace anydev::runtime::cuda {
namespace {

std::string driver_library() {
  if (std::optional<std::string> library = driver::find_library()) return *library;
  throw Error(Reason::no_driver, "the CUDA driver, libcuda.so.1, is not found", "install the NVIDIA driver");
}

}  // namespace

Context::Context(Device device, const DeviceInfo& info) : Context(device, driver::ComputeApi(driver_library()), info) {}

Context::Context(Device device, const driver::ComputeApi& calls, const DeviceInfo& info)
    : cuda_like::Context(device, calls), cuda(calls) {
  check(cuda.init(0), "starting the driver");
  check(cuda.device(&card_, static_cast<int>(device.index())), "finding the card");

  driver::Uuid uuid{};
  auto* const read_uuid = cuda.device_uuid != nullptr ? cuda.device_uuid : cuda.card_uuid;
  if (!info.uuid.empty() && read_uuid != nullptr) {
    check(read_uuid(&uuid, card_), "identifying the card");
    // The prefix may be "MIG-".
    constexpr std::size_t prefix = 4;
    const std::string found = discovery::format_uuid(uuid.bytes);
    require_identity(found.ends_with(info.uuid.substr(prefix)), found, info.uuid);
  }
  capability_ = attribute(driver::attribute_major) * 10 + attribute(driver::attribute_minor);
  processors_ = attribute(driver::attribute_multiprocessors);
  int version = 0;
  // What follows has not run on a card in its present form.
  if (base::is_switched_on("ANYDEV_CUDA_UNTRIED") && cuda.driver_version != nullptr)
    check(cuda.driver_version(&version), "asking for the driver's version");
  // Later cards have other instructions for this, and CUDA 11 has none.
  has_matrix_groups_ = capability_ == 90 && version >= 12000;
  // Older drivers cannot record such a launch in a graph.
  launches_early_ = capability_ >= 90 && version >= 12030 && cuda.launch_with != nullptr;
  check(cuda.retain_context(&context_, card_), "opening the card");
}

Context::~Context() {
  if (!is_inherited()) cuda.release_context(card_);
}

bool Context::is_small(const Launch& work) const {
  constexpr std::uint64_t threads_of_a_processor = 512;
  constexpr std::uint64_t shared_bytes_of_a_processor = 64 << 10;
  const std::uint64_t blocks = std::uint64_t{work.blocks[0]} * work.blocks[1] * work.blocks[2];
  return blocks <= processors_ * threads_of_a_processor / std::max(work.threads, 64U) &&
         blocks * work.shared_bytes <= processors_ * shared_bytes_of_a_processor;
}

driver::Result Context::launch(Launch work) const noexcept {
  if (!launches_early_ || !is_small(work)) return cuda_like::Context::launch(work);
  const driver::LaunchAttribute early{driver::launch_early, {1}};
  const driver::LaunchConfig config{work.blocks, {work.threads, 1, 1}, work.shared_bytes, work.stream, &early, 1};
  return attempt(cuda.launch_with, &config, work.function, &work.parameter, nullptr);
}

void Context::leave(int /*host_state*/, driver::Result /*result*/) const noexcept {
  driver::Context popped = nullptr;
  cuda.pop_context(&popped);
}

void Context::throw_if_own(driver::Result result, const std::string& detail) const {
  if (result == driver::error_device_unavailable)
    throw Error(Reason::busy, detail, "another process holds the card; wait, or take another");
  if (result == driver::error_ptx_version) throw Error(Reason::driver_too_old, detail, "update the NVIDIA driver");
}

std::uint32_t Context::attribute(int which) const {
  int value = 0;
  check(cuda.device_attribute(&value, which, card_), "describing the card");
  return static_cast<std::uint32_t>(value);
}

}  // namespace anydev::runtime::cuda
