// libcuda.so.1

#include "cuda.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace {

using simulated::Section;

constexpr int unknown_error = 999;

std::vector<const Section*> visible;
pid_t started_in = 0;

std::string uuid_digits(const Section& card) { return card.text(card.text("slice").empty() ? "uuid" : "slice"); }

// The description's order stands for fastest first.
std::vector<const Section*> in_order(std::vector<const Section*> cards) {
  if (const char* order = std::getenv("CUDA_DEVICE_ORDER"); order != nullptr && order == std::string("PCI_BUS_ID")) {
    // MIG slices share an address, and keep their order.
    std::ranges::sort(cards, {}, [given = cards](const Section* card) {
      return std::pair(card->text("pci"), std::ranges::find(given, card) - given.begin());
    });
  }
  return cards;
}

// An index or a unique prefix of a UUID. The first bad entry ends the list, and a repeat empties it.
std::vector<const Section*> apply_mask(const std::vector<const Section*>& cards, const char* mask) {
  if (mask == nullptr) return cards;
  std::vector<const Section*> shown;
  for (std::string entry : simulated::split(mask, ',')) {
    std::vector<const Section*> named;
    const bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    if (is_uuid) std::erase(entry, '-');
    for (std::size_t index = 0; index < cards.size(); ++index) {
      if (is_uuid ? uuid_digits(*cards[index]).starts_with(entry.substr(3)) : entry == std::to_string(index)) {
        named.push_back(cards[index]);
      }
    }
    if (named.size() != 1) break;
    if (std::find(shown.begin(), shown.end(), named[0]) != shown.end()) return {};
    shown.push_back(named[0]);
  }
  return shown;
}

}  // namespace

const Section* simulated::cuda::card_at(int ordinal) {
  return started_in == getpid() && ordinal >= 0 && ordinal < std::ssize(visible) ? visible[ordinal] : nullptr;
}

extern "C" {

int cuInit(unsigned /*flags*/) {
  if (simulated::fails(__func__)) return unknown_error;
  if (const int injected = simulated::cuda::note_call(__func__)) return injected;
  if (started_in != 0 && started_in != getpid()) return 3;
  if (!visible.empty()) return 0;  // The mask is read once.
  started_in = getpid();
  simulated::start("cuda");
  if (const auto result = simulated::machine().number("cuda.init")) return static_cast<int>(result);
  visible = apply_mask(in_order(simulated::cards_on("cuda")), std::getenv("CUDA_VISIBLE_DEVICES"));
  return visible.empty() ? 100 : 0;
}

int cuDriverGetVersion(int* version) {
  if (simulated::fails(__func__)) return unknown_error;
  *version = static_cast<int>(simulated::machine().number("cuda.version"));
  if (*version == 0) *version = 12040;
  return 0;
}

int cuGetErrorName(int /*error*/, const char** /*name*/) { return 1; }

int cuDeviceGetCount(int* count) {
  if (simulated::fails(__func__)) return unknown_error;
  const auto claimed = simulated::machine().number("cuda.count");
  *count = static_cast<int>(claimed != 0 ? claimed : std::ssize(visible));
  return 0;
}

int cuDeviceGet(int* device, int index) {
  if (simulated::fails(__func__)) return unknown_error;
  if (const int injected = simulated::cuda::note_call(__func__)) return injected;
  *device = index;
  return index < std::ssize(visible) ? 0 : 101;
}

int cuDeviceGetName(char* name, int size, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  visible.at(device)->copy_text("name", name, size);
  return static_cast<int>(visible.at(device)->number("error"));
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  *bytes = visible.at(device)->bytes("total");
  return 0;
}

int cuDeviceGetUuid(void* uuid, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  visible.at(device)->copy_uuid("uuid", uuid);
  return 0;
}

int cuDeviceGetUuid_v2(void* uuid, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  if (const int injected = simulated::cuda::note_call(__func__)) return injected;
  visible.at(device)->copy_uuid(visible.at(device)->text("slice").empty() ? "uuid" : "slice", uuid);
  return 0;
}

int cuDeviceGetPCIBusId(char* text, int size, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  visible.at(device)->copy_text("pci", text, size);
  std::transform(text, text + size, text, [](char letter) { return static_cast<char>(std::toupper(letter)); });
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  if (const int injected = simulated::cuda::note_call(__func__)) return injected;
  const Section& card = *visible.at(device);
  const std::map<int, std::int64_t> values{
      {1, 1024},
      {5, INT32_MAX},
      {6, 65535},
      {7, 65535},
      {8, 49152},
      {13, card.number("mhz") * 1000},
      {16, card.number("multiprocessors")},
      {18, card.text("class") == "integrated"},
      {20, card.number("compute_mode")},
      {75, card.number("capability") / 10},
      {76, card.number("capability") % 10},
      {97, 65536},
  };
  if (!values.contains(attribute)) return 1;
  *value = static_cast<int>(values.at(attribute));
  return 0;
}

}  // extern "C"
