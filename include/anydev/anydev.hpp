#pragma once

// Everything in the target anydev::anydev: devices, the kernel language, and the client.

#include <anydev/client.hpp>
#include <anydev/device.hpp>
#include <anydev/graph.hpp>
#include <anydev/kernel.hpp>
#include <anydev/lang.hpp>
