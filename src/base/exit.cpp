#include "base/exit.hpp"

#include "base/library.hpp"

namespace anydev::base {

void at_exit(void (*work)(void*), void* argument) {
  // It names the library whose unloading would run the work. Given null, ThreadSanitizer drops the argument.
  static char no_library = 0;
  // The C library's own: this library's does nothing, so that its statics last.
  if (auto* enlist = Library("").find<int(void (*)(void*), void*, void*)>("__cxa_atexit"))
    enlist(work, argument, &no_library);
}

}  // namespace anydev::base
