#include "drivers/metal.hpp"

namespace anydev::drivers::metal {

Api::Api(const std::string& library) {
  constexpr const char* remedy = "update macOS";
  {
    const Binder binder(library, remedy);
    path = binder.path();
    ANYDEV_METAL_SYMBOLS(ANYDEV_BIND_SYMBOL)
  }
  const Binder binder("/usr/lib/libobjc.A.dylib", remedy);
  ANYDEV_OBJC_SYMBOLS(ANYDEV_BIND_SYMBOL)
  // Without it, a program that has no window has no default device.
  const base::Library core_graphics("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics");
}

std::optional<std::string> find_library() { return base::find_library({framework}); }

}  // namespace anydev::drivers::metal
