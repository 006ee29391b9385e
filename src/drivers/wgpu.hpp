#pragma once

#include <wgpu.h>

#include <string>

#include <anydev/device/runtime.hpp>

#include "drivers/symbols.hpp"

/// wgpu-native, from among the private files. Some of its exports abort when called: add only those known to work.
namespace anydev::drivers::wgpu {

#define ANYDEV_WGPU_SYMBOLS(X)                                                                            \
  X(create_instance, wgpuCreateInstance, required, decltype(wgpuCreateInstance))                          \
  X(release_instance, wgpuInstanceRelease, required, decltype(wgpuInstanceRelease))                       \
  X(enumerate_adapters, wgpuInstanceEnumerateAdapters, required, decltype(wgpuInstanceEnumerateAdapters)) \
  X(adapter_info, wgpuAdapterGetInfo, required, decltype(wgpuAdapterGetInfo))                             \
  X(free_adapter_info, wgpuAdapterInfoFreeMembers, required, decltype(wgpuAdapterInfoFreeMembers))        \
  X(adapter_limits, wgpuAdapterGetLimits, required, decltype(wgpuAdapterGetLimits))                       \
  X(adapter_has_feature, wgpuAdapterHasFeature, required, decltype(wgpuAdapterHasFeature))                \
  X(release_adapter, wgpuAdapterRelease, required, decltype(wgpuAdapterRelease))

struct Api {
  /// Throws as `Binder` does, or `driver_mismatch` for another major version, whose ABI differs.
  Api();
  /// From the copy that the application has loaded: see `ExistingWgpu::library`. Throws `invalid_argument` if there is
  /// none.
  explicit Api(const std::string& applications_library);

  std::string path;
  /// "29.0.1.1".
  std::string version;
  ANYDEV_WGPU_SYMBOLS(ANYDEV_DECLARE_SYMBOL)

 protected:
  Binder binder_;

 private:
  void bind(const char* remedy);
};

/// The bit that pins an instance to the API.
WGPUInstanceBackend backend_bit(GraphicsApi api);

}  // namespace anydev::drivers::wgpu
