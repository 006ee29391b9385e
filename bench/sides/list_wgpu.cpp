// bench-side-list_wgpu vulkan|all: the least that a program does to print wgpu's adapters, one on each line.

#include <wgpu.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) {
  WGPUInstanceExtras extras{};
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): wgpu extends the standard's enum.
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  const bool vulkan_only = argc > 1 && std::string_view(argv[1]) == "vulkan";
  extras.backends = vulkan_only ? WGPUInstanceBackend_Vulkan : WGPUInstanceBackend_All;
  extras.flags = WGPUInstanceFlag_DiscardHalLabels;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;

  std::array<WGPUAdapter, 1024> adapters{};
  const std::size_t count = wgpuInstanceEnumerateAdapters(wgpuCreateInstance(&descriptor), nullptr, adapters.data());
  for (std::size_t at = 0; at < count; ++at) {
    WGPUAdapterInfo info{};
    wgpuAdapterGetInfo(adapters.at(at), &info);
    std::printf("%.*s\n", static_cast<int>(info.device.length), info.device.data);
  }
  // Like anydev's helper, it does not wait for the drivers to shut down.
  std::fflush(stdout);
  std::_Exit(0);
}
