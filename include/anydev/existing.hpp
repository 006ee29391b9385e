#pragma once

// Running kernels on a device that the application opened itself. See docs/wgpu.md and docs/metal.md.

#include <string>

#include <anydev/device.hpp>

namespace anydev {

/// A device of wgpu-native 29, made by the application's own copy of that library.
struct ExistingWgpu {
  /// The `WGPUDevice`.
  void* device = nullptr;
  /// The `WGPUAdapter` that it came from, which gives its name. Without it, the device is taken to be a GPU.
  void* adapter = nullptr;
  /// The path of the library that made them, if the program loaded it with `dlopen`. Otherwise its functions are found
  /// among the program's own.
  std::string library = {};
};

/// Opens a client for the device, and gives its name, `wgpu:existing:N`, for `client` to find it by. N counts from 0,
/// and is never used for another device; a device that is registered already keeps its name. anydev holds a reference
/// to the device, keeps within its limits and features, and leaves its callbacks alone.
Device register_device(const ExistingWgpu& existing);

/// A GPU that the application opened through Metal.
struct ExistingMetal {
  /// The `id<MTLDevice>`.
  void* device = nullptr;
  /// An `id<MTLCommandQueue>` of it, on which anydev's work then goes. Without it, anydev makes a queue of its own.
  void* queue = nullptr;
};

/// The same, for `metal:existing:N`. anydev retains both objects. Throws `self_test_failed` as opening that GPU would.
Device register_device(const ExistingMetal& existing);

/// Forgets a registered device. Clients and buffers that are still held go on working, and the last to go drops
/// anydev's reference to it. Throws `no_such_device` if it is not registered.
void unregister_device(Device device);

}  // namespace anydev
