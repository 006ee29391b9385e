#include "drivers/wgpu.hpp"

#include <fmt/core.h>

#include <array>

#include <anydev/error.hpp>

namespace anydev::drivers::wgpu {

Api::Api() {
  constexpr std::uint32_t major = 27;
  constexpr const char* remedy = "install anydev again";
  const Binder binder(base::private_directory() / "libwgpu_native.so", remedy);
  path = binder.path();

  decltype(wgpuGetVersion)* get_version = nullptr;
  binder.bind(get_version, "wgpuGetVersion", Need::required);
  const std::uint32_t number = get_version();
  version = fmt::format("{}.{}.{}.{}", number >> 24U, number >> 16U & 0xFFU, number >> 8U & 0xFFU, number & 0xFFU);
  // A build from source has no version in it, and its builder vouches for it.
  if (number != 0 && number >> 24U != major) {
    throw Error(Reason::driver_mismatch, fmt::format("{} is wgpu-native {}, not {}", path, version, major), remedy);
  }
  ANYDEV_WGPU_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

WGPUInstanceBackend backend_bit(GraphicsApi api) {
  const std::array bits{WGPUInstanceBackend_All,  WGPUInstanceBackend_Vulkan, WGPUInstanceBackend_Metal,
                        WGPUInstanceBackend_DX12, WGPUInstanceBackend_GL,     WGPUInstanceBackend_BrowserWebGPU};
  return bits.at(static_cast<std::size_t>(api));
}

}  // namespace anydev::drivers::wgpu
