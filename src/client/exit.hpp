#pragma once

#include <anydev/client.hpp>

namespace anydev::detail {

/// Makes `exit` wait for the device's work before it destroys the statics of libraries that are loaded by now. A
/// software driver compiles and runs that work on threads of this process, and crashes without them.
void finish_work_at_exit(const Client& client);

}  // namespace anydev::detail
