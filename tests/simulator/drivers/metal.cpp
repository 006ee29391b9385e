// Metal and the Objective-C runtime, in one library that a machine offers under both names.

#include <cstdlib>
#include <string_view>

#include "description.hpp"

namespace {

using simulated::Section;

// A device, its name, and the array of all devices are each answered by their messages alone.
const Section all_devices;

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace

extern "C" {

const Section* MTLCreateSystemDefaultDevice() {
  simulated::start("metal");
  for (const Section* card : simulated::cards_on("metal")) {
    if (card->number("default") != 0) return card;
  }
  return nullptr;
}

const Section* MTLCopyAllDevices() { return &all_devices; }

const char* sel_registerName(const char* name) { return name; }

void* objc_autoreleasePoolPush() { return nullptr; }

void objc_autoreleasePoolPop(void* /*pool*/) {}

std::uintptr_t objc_msgSend(const Section* receiver, const char* selector, std::int64_t argument) {
  const std::string_view message = selector;
  if (receiver == nullptr || message == "release") return 0;
  if (message == "count") return simulated::cards_on("metal").size();
  if (message == "objectAtIndex:") return address(simulated::cards_on("metal").at(argument));
  if (message == "name" || message == "registryID") return address(receiver);
  if (message == "UTF8String") return address(receiver->values.at("name").c_str());
  if (message == "hasUnifiedMemory" || message == "isLowPower") return receiver->text("class") == "integrated" ? 1 : 0;
  if (message == "supportsFamily:") return argument <= 1000 + receiver->number("family") ? 1 : 0;
  if (message == "recommendedMaxWorkingSetSize" || message == "maxBufferLength") return receiver->bytes("total");
  if (message == "maxThreadgroupMemoryLength") return 32768;
  std::abort();  // As for any unrecognised selector.
}

}  // extern "C"
