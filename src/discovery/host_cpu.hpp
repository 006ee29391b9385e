#pragma once

#include <anydev/device/info.hpp>

#include "base/cpu_features.hpp"
#include "discovery/settings.hpp"

namespace anydev::discovery {

/// The CPU as the calling thread may use it now; `threads` is always set. It reads a few of the kernel's files and
/// starts no process. The instruction set is `base::cpu_features().level`.
DeviceInfo host_cpu(const Settings& settings = checked_settings());

}  // namespace anydev::discovery
