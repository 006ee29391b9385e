#include "discovery/probes/nvml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"
#include "discovery/limits.hpp"
#include "discovery/probes/readings.hpp"

namespace anydev::discovery {

namespace nvml = drivers::nvml;

Management::Management(const std::string& cuda_path, Inventory& answer) : answer_(answer) {
  try {
    if (const auto library = nvml::find_library(cuda_path)) api_.emplace(*library);
    if (const nvml::Result result = api_ ? api_->init() : nvml::success; result != nvml::success) {
      throw Error(Reason::driver_error, fmt::format("{} gives error {}", api_->path, result));
    }
  } catch (const Error& error) {
    api_.reset();
    answer.notes.push_back("free memory is unknown, as NVML does not work: " + error.detail());
  }
  if (!api_) return;
  std::array<char, 96> version{};
  if (api_->driver_version != nullptr) api_->driver_version(version.data(), version.size());
  answer.drivers.push_back({"NVML", api_->path, base::driver_text(version)});
}

Management::~Management() {
  if (api_) api_->shutdown();
}

// NVML numbers cards in its own way, so only the UUID can join them.
void Management::add_load(DeviceInfo& info) const {
  nvml::Handle card = nullptr;
  if (!api_ || info.uuid.empty() || !answered(api_->by_uuid(info.uuid.c_str(), &card), info, "load")) return;

  nvml::MemoryInfo memory{};
  if (!info.memory.shared && api_->memory != nullptr && answered(api_->memory(card, &memory), info, "free memory") &&
      memory.total > 0 && memory.free <= memory.total) {
    info.memory.free = std::min<std::uint64_t>(memory.free, info.memory.total.value_or(memory.total));
  }
  add_users(card, info);
}

// A card that gives no answer would pass for an idle one. What it could never tell is not worth a word.
bool Management::answered(nvml::Result result, const DeviceInfo& info, const char* what) const {
  if (result != nvml::success && result != nvml::error_not_supported && result != nvml::error_struct_version) {
    answer_.notes.push_back(fmt::format("the {} of {} is unknown, as NVML gives error {}", what,
                                        info.routes.front().device.to_string(), result));
  }
  return result == nvml::success;
}

void Management::add_users(nvml::Handle card, DeviceInfo& info) const {
  auto* const list = api_->processes != nullptr ? api_->processes : api_->older_processes;
  if (list == nullptr) return;
  std::vector<nvml::ProcessInfo> processes(longest_list);
  auto count = static_cast<unsigned>(processes.size());
  const nvml::Result result = list(card, &count, processes.data());
  if (result == nvml::error_insufficient_size || count > processes.size()) {
    info.has_unseen_user = true;
  } else if (answered(result, info, "list of processes")) {
    for (unsigned at = 0; at < count; ++at) info.processes.push_back(processes[at].id);
    info.has_unseen_user = count == 0 && has_unexplained_memory(card, info);
  }
}

// Some drivers leave out the processes of other containers. Under WSL, the memory may be Windows' own.
bool Management::has_unexplained_memory(nvml::Handle card, const DeviceInfo& info) const {
  nvml::MemoryDetails memory;
  if (api_->memory_details == nullptr) return false;
  if (!answered(api_->memory_details(card, &memory), info, "memory in use")) return false;
  if (memory.used < least_working_memory || base::exists("/dev/dxg")) return false;
  // If either call fails, the card is taken to be in use.
  int has_display = 0;
  unsigned drawers = 0;
  if (api_->has_display != nullptr) api_->has_display(card, &has_display);
  if (api_->drawers != nullptr) api_->drawers(card, &drawers, nullptr);
  return has_display == 0 && drawers == 0;
}

}  // namespace anydev::discovery
