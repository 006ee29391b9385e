// libnvidia-ml.so.1, which ignores masks, and lists the cards in the order opposite to CUDA's.

#include <cstring>

#include "description.hpp"

using simulated::Section;

constexpr int unknown_error = 999;

extern "C" {

int nvmlInit_v2() {
  if (simulated::fails(__func__)) return unknown_error;
  simulated::start("nvml");
  return static_cast<int>(simulated::machine().number("nvml.init"));
}

int nvmlShutdown() {
  if (simulated::fails(__func__)) return unknown_error;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const Section** card) {
  const auto cards = simulated::cards_on("cuda");
  if (index >= cards.size()) return 2;
  *card = cards[cards.size() - 1 - index];
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const Section** card) {
  if (simulated::fails(__func__)) return unknown_error;
  std::string wanted = uuid;
  std::erase(wanted, '-');
  for (unsigned index = 0; nvmlDeviceGetHandleByIndex_v2(index, card) == 0; ++index) {
    if (wanted == "GPU" + (*card)->text("uuid") || wanted == "MIG" + (*card)->text("slice")) return 0;
  }
  return 6;
}

int nvmlDeviceGetMemoryInfo(const Section* card, unsigned long long* memory) {
  if (simulated::fails(__func__)) return unknown_error;
  if (card->text("class") == "integrated") return 3;
  memory[0] = card->bytes("total");
  memory[1] = card->bytes("free");
  memory[2] = memory[0] - memory[1];
  return 0;
}

int nvmlDeviceGetMemoryInfo_v2(const Section* card, unsigned long long* memory) {
  if (simulated::fails(__func__)) return unknown_error;
  if (static_cast<unsigned>(memory[0]) != 0x02000028) return 25;
  memory[1] = card->bytes("total");
  memory[3] = card->bytes("free");
  memory[4] = card->bytes("used");
  memory[2] = memory[1] - memory[3] - memory[4];
  return 0;
}

int nvmlDeviceGetDisplayActive(const Section* card, int* active) {
  if (simulated::fails(__func__)) return unknown_error;
  *active = static_cast<int>(card->number("display"));
  return 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const Section* card, unsigned* count, char* /*processes*/) {
  if (simulated::fails(__func__)) return unknown_error;
  *count = static_cast<unsigned>(card->number("drawers"));
  return *count > 0 ? 7 : 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Section* card, unsigned* count, char* processes) {
  if (simulated::fails(__func__)) return unknown_error;
  const auto owners = simulated::split(card->text("owners"), ' ');
  if (owners.size() > *count) return 7;
  *count = 0;
  for (const std::string& owner : owners) {
    const unsigned id = std::stoul(owner);
    std::memcpy(processes + (std::size_t{24} * (*count)++), &id, sizeof id);
  }
  return 0;
}

}  // extern "C"
