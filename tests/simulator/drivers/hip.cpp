// libamdhip64.so

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "cuda.hpp"

namespace {

using simulated::Section;

constexpr int unknown_error = 999;

std::vector<const Section*> visible;
pid_t started_in = 0;

// Each variable indexes what the one before it left, and a bad entry ends the list.
void apply_mask(const char* mask) {
  if (mask == nullptr) return;
  std::vector<const Section*> shown;
  for (const std::string& entry : simulated::split(mask, ',')) {
    const auto index = static_cast<std::size_t>(std::atol(entry.c_str()));
    if (entry != std::to_string(index) || index >= visible.size()) break;
    shown.push_back(visible[index]);
  }
  visible = shown;
}

int write_properties(char* properties, int device, std::size_t size, std::size_t architecture_offset) {
  std::memset(properties, 'x', size);
  visible.at(device)->copy_text("gfx", properties + architecture_offset, 256);
  return 0;
}

}  // namespace

const Section* simulated::cuda::card_at(int ordinal) {
  return started_in == getpid() && ordinal >= 0 && ordinal < std::ssize(visible) ? visible[ordinal] : nullptr;
}

extern "C" {

int hipInit(unsigned /*flags*/) {
  if (simulated::fails(__func__)) return unknown_error;
  if (!visible.empty()) return 0;  // The masks are read once, and a fork goes unnoticed.
  started_in = getpid();
  simulated::start("hip");
  const int node = open("/dev/kfd", O_RDWR);
  if (node < 0) return 101;
  close(node);
  visible = simulated::cards_on("hip");
  apply_mask(std::getenv("ROCR_VISIBLE_DEVICES"));
  const char* own = std::getenv("HIP_VISIBLE_DEVICES");
  apply_mask(own != nullptr ? own : std::getenv("CUDA_VISIBLE_DEVICES"));
  return visible.empty() ? 100 : 0;
}

int hipRuntimeGetVersion(int* version) {
  if (simulated::fails(__func__)) return unknown_error;
  const auto claimed = static_cast<int>(simulated::machine().number("hip.version"));
  *version = claimed != 0 ? claimed : 60'241'134;
  return 0;
}

int hipGetDeviceCount(int* count) {
  if (simulated::fails(__func__)) return unknown_error;
  *count = static_cast<int>(visible.size());
  return 0;
}

int hipDeviceGetName(char* name, int size, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  visible.at(device)->copy_text("name", name, size);
  return 0;
}

int hipDeviceTotalMem(std::size_t* bytes, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  *bytes = visible.at(device)->bytes("total");
  return 0;
}

int hipDeviceGetUuid(char* uuid, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  visible.at(device)->copy_text("uuid", uuid, 16);
  return 0;
}

int hipDeviceGetPCIBusId(char* text, int size, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  if (device >= std::ssize(visible)) return 101;
  visible.at(device)->copy_text("pci", text, size);
  return 0;
}

int hipDeviceGetAttribute(int* value, int attribute, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  const Section& card = *visible.at(device);
  const std::map<int, std::int64_t> values{
      {5, card.number("mhz") * 1000},
      {16, card.text("class") == "integrated"},
      {29, INT32_MAX},
      {30, 65536},
      {31, 65536},
      {56, 1024},
      {63, card.number("multiprocessors")},
      {74, 65536},
  };
  if (!values.contains(attribute)) return 1;
  *value = static_cast<int>(values.at(attribute));
  return 0;
}

int hipGetDeviceProperties(char* properties, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  return write_properties(properties, device, 792, 396);
}

#ifndef BEFORE_ROCM_6
int hipGetDevicePropertiesR0600(char* properties, int device) {
  if (simulated::fails(__func__)) return unknown_error;
  return write_properties(properties, device, 1472, 1160);
}
#endif

}  // extern "C"
