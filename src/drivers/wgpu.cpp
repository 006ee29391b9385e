#include "drivers/wgpu.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include <anydev/error.hpp>

#include "base/log.hpp"
#include "base/text.hpp"

namespace anydev::drivers::wgpu {

namespace {

/// Mesa and wgpu both look for a Wayland display, and where there can be none its library says so on standard error.
void send_wayland_log_to_ours() {
  if (std::getenv("XDG_RUNTIME_DIR") != nullptr) return;
  using Handler = void(const char* format, std::va_list arguments);
  const base::Library wayland("libwayland-client.so.0");
  auto* set_handler = wayland ? wayland.find<void(Handler*)>("wl_log_set_handler_client") : nullptr;
  if (set_handler == nullptr) return;
  set_handler([](const char* format, std::va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    base::log(fmt::format("libwayland: {}", base::trim(text.data())));
  });
}

}  // namespace

Api::Api() {
  send_wayland_log_to_ours();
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
