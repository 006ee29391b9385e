#include "discovery/merge.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "discovery/diagnosis.hpp"
#include "discovery/ranking.hpp"

namespace anydev::discovery {
namespace {

// A record is one driver's word on a device, and has one route. An entry is a device of the inventory.

bool differ(const std::string& left, const std::string& right) {
  return !left.empty() && !right.empty() && left != right;
}

bool differ(std::optional<std::uint32_t> left, std::optional<std::uint32_t> right) {
  return left && right && left != right;
}

// A driver lists a card once, so two of its records are two cards, however alike.
bool share_driver(const DeviceInfo& record, const DeviceInfo& entry) {
  const Route& own = record.routes.front();
  return std::any_of(entry.routes.begin(), entry.routes.end(), [&](const Route& route) {
    return family_of(route.device) == family_of(own.device) && route.driver == own.driver;
  });
}

bool could_be(const DeviceInfo& record, const DeviceInfo& entry) {
  if (!record.is_gpu() || !entry.is_gpu() || entry.may_be_duplicate || share_driver(record, entry)) return false;
  // NVIDIA's UUIDs are unique; other drivers make theirs up from the model.
  if (record.vendor_id == base::vendor_nvidia && !record.uuid.empty() && record.uuid == entry.uuid) return true;
  return !differ(record.pci, entry.pci) && !differ(record.vendor_id, entry.vendor_id) &&
         !differ(record.product_id, entry.product_id);
}

bool is_proven(const DeviceInfo& record, const DeviceInfo& entry) {
  const bool same_slot = !record.pci.empty() && record.pci == entry.pci && !is_mig_slice(entry);
  return same_slot || (!record.uuid.empty() && record.uuid == entry.uuid);
}

// GL gives no identity. Its adapter is a known card only if the machine has no other that it could be.
bool is_left_by_elimination(const DeviceInfo& record, const DeviceInfo& entry, const Inventory& answer,
                            const std::vector<base::BusGpu>& bus) {
  if (differ(record.uuid, entry.uuid) || is_mig_slice(entry)) return false;
  const auto is_rival = [&](const DeviceInfo& other) {
    return &other != &record && share_driver(other, record) && could_be(other, entry);
  };
  if (std::any_of(answer.devices.begin(), answer.devices.end(), is_rival)) return false;
  if (entry.routes.front().device.is_metal()) return true;

  // Masks hide cards from a vendor's runtime, but not from Vulkan or the bus.
  const auto same_vendor = [&](const base::BusGpu& gpu) { return gpu.vendor == record.vendor_id; };
  return record.vendor_id && record.vendor_id == entry.vendor_id &&
         (entry.routes.back().device.is_wgpu() || std::count_if(bus.begin(), bus.end(), same_vendor) <= 1);
}

void absorb(DeviceInfo& entry, const DeviceInfo& record) {
  entry.routes.push_back(record.routes.front());
  if (entry.uuid.empty()) entry.uuid = record.uuid;
  if (entry.pci.empty()) entry.pci = record.pci;
  if (!entry.vendor_id) entry.vendor_id = record.vendor_id;
  if (!entry.product_id) entry.product_id = record.product_id;
  if (!entry.memory.total) entry.memory = record.memory;
  if (!entry.memory.free && record.memory.free) entry.memory.free = std::min(record.memory.free, entry.memory.total);
}

void add_record(std::vector<DeviceInfo>& entries, const DeviceInfo& record, const Inventory& answer,
                const std::vector<base::BusGpu>& bus) {
  std::vector<DeviceInfo*> possible;
  std::vector<DeviceInfo*> proven;
  for (DeviceInfo& entry : entries) {
    if (!could_be(record, entry)) continue;
    possible.push_back(&entry);
    if (is_proven(record, entry)) proven.push_back(&entry);
  }
  if (proven.size() == 1) return absorb(*proven.front(), record);
  if (possible.size() == 1 && is_left_by_elimination(record, *possible.front(), answer, bus)) {
    return absorb(*possible.front(), record);
  }
  // No two vendors' runtimes share a card, whatever they leave unsaid.
  const bool may_be_duplicate = !possible.empty() && record.routes.front().device.is_wgpu();
  entries.push_back(record);
  entries.back().may_be_duplicate = may_be_duplicate;
}

template <class Value>
void add_new(std::vector<Value>& values, const std::vector<Value>& more) {
  for (const Value& value : more) {
    if (!std::ranges::contains(values, value)) values.push_back(value);
  }
}

}  // namespace

void merge(Inventory& inventory, const Answers& answers, const std::vector<base::BusGpu>& bus) {
  for (const auto& [family, answer] : answers) {
    for (const DeviceInfo& record : answer.devices) add_record(inventory.devices, record, answer, bus);
    add_new(inventory.problems, answer.problems);
    add_new(inventory.drivers, answer.drivers);
    add_new(inventory.notes, answer.notes);
  }
  sort_by_rank(inventory.devices);
  mark_hidden(inventory, answers);
  add_unreached(inventory, answers, bus);

  std::vector<Problem> blocking;
  std::vector<Problem> harmless;
  for (Problem& problem : inventory.problems) (problem.blocks_gpu ? blocking : harmless).push_back(std::move(problem));
  blocking.insert(blocking.end(), harmless.begin(), harmless.end());
  inventory.problems = std::move(blocking);
}

}  // namespace anydev::discovery
