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

constexpr const char* own_remedy = "install anydev again";
constexpr const char* applications_remedy = "open the device with wgpu-native 29";

/// A second copy would not share the first one's locks.
std::string already_loaded(const std::string& library) {
  if (base::is_loaded(library) && base::Library(library).find<void()>("wgpuGetVersion") != nullptr) return library;
  throw Error(Reason::invalid_argument,
              library.empty() ? "this program is not linked to a shared wgpu-native"
                              : fmt::format("{:?} is not a wgpu-native that this program has loaded", library),
              "set ExistingWgpu::library to the path of the library that made the device");
}

}  // namespace

Api::Api() : binder_(base::private_directory() / "libwgpu_native.so", own_remedy) {
  send_wayland_log_to_ours();
  bind(own_remedy);
}

Api::Api(const std::string& applications_library) : binder_(already_loaded(applications_library), applications_remedy) {
  bind(applications_remedy);
}

void Api::bind(const char* remedy) {
  constexpr std::uint32_t major = 29;
  const Binder& binder = binder_;
  path = binder.path();

  decltype(wgpuGetVersion)* get_version = nullptr;
  binder.bind(get_version, "wgpuGetVersion", Need::required);
  const std::uint32_t number = get_version();
  version = fmt::format("{}.{}.{}.{}", number >> 24U, number >> 16U & 0xFFU, number >> 8U & 0xFFU, number & 0xFFU);
  // A build from source has no version in it. Those before 29 lack this function.
  void (*recent_function)() = nullptr;
  binder.bind(recent_function, "wgpuGetInstanceFeatures", Need::optional);
  if (number != 0 ? number >> 24U != major : recent_function == nullptr) {
    throw Error(
        Reason::driver_mismatch,
        fmt::format("{} is wgpu-native {}, not {}", path.empty() ? "the program's library" : path, version, major),
        remedy);
  }
  ANYDEV_WGPU_SYMBOLS(ANYDEV_BIND_SYMBOL)
}

WGPUInstanceBackend backend_bit(GraphicsApi api) {
  const std::array bits{WGPUInstanceBackend_All,  WGPUInstanceBackend_Vulkan, WGPUInstanceBackend_Metal,
                        WGPUInstanceBackend_DX12, WGPUInstanceBackend_GL,     WGPUInstanceBackend_BrowserWebGPU};
  return bits.at(static_cast<std::size_t>(api));
}

}  // namespace anydev::drivers::wgpu
