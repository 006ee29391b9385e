#pragma once

#include <optional>
#include <string>

#include "drivers/symbols.hpp"

/// Metal through the Objective-C runtime's C interface, so that no framework is linked.
namespace anydev::drivers::metal {

using Object = struct ObjectData*;
using Selector = struct SelectorData*;

inline constexpr const char* framework = "/System/Library/Frameworks/Metal.framework/Metal";

/// `MTLGPUFamilyApple1`; the later Apple families follow it.
inline constexpr long family_apple1 = 1001;

#define ANYDEV_METAL_SYMBOLS(X)                                       \
  X(default_device, MTLCreateSystemDefaultDevice, required, Object()) \
  X(all_devices, MTLCopyAllDevices, optional, Object())

#define ANYDEV_OBJC_SYMBOLS(X)                                   \
  X(selector, sel_registerName, required, Selector(const char*)) \
  X(dispatch, objc_msgSend, required, void())                    \
  X(push_pool, objc_autoreleasePoolPush, required, void*())      \
  X(pop_pool, objc_autoreleasePoolPop, required, void(void*))

struct Api {
  explicit Api(const std::string& library);

  /// A message to null does nothing, and gives zero.
  template <class Result, class... Arguments>
  Result send(Object receiver, const char* message, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Object, Selector, Arguments...)>(dispatch)(receiver, selector(message),
                                                                                  arguments...);
  }

  std::string path;
  ANYDEV_METAL_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
  ANYDEV_OBJC_SYMBOLS(ANYDEV_DECLARE_SYMBOL)
};

std::optional<std::string> find_library();

}  // namespace anydev::drivers::metal
