#include "base/exit.hpp"

#include "base/library.hpp"

namespace anydev::base {

void at_exit(void (*work)(void*), void* argument) {
  // The C library's own: this library's does nothing, so that its statics last.
  if (auto* enlist = Library("").find<int(void (*)(void*), void*, void*)>("__cxa_atexit"))
    enlist(work, argument, nullptr);
}

}  // namespace anydev::base
