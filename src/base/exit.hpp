#pragma once

namespace anydev::base {

/// Has `exit` call `work(argument)` before it destroys the statics of the libraries that are loaded by now.
void at_exit(void (*work)(void*), void* argument);

}  // namespace anydev::base
