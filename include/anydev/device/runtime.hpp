#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace anydev {

/// What drives a device. The numbers are part of `DeviceId`; the order is the order of preference.
enum class Runtime : std::uint8_t { cuda = 0, hip = 1, metal = 2, wgpu = 3, cpu = 4 };

/// What wgpu runs on. `automatic`, spelled `wgpu` in names, is the first of Metal, Vulkan, DX12 and GL that has a
/// hardware adapter, else the first with any. `msl` is Metal through wgpu.
enum class GraphicsApi : std::uint8_t { automatic = 0, vulkan = 1, msl = 2, dx12 = 3, gl = 4, webgpu = 5 };

std::string_view to_string(Runtime runtime);
std::string_view to_string(GraphicsApi api);

/// The runtimes in this build, in the enum's order. The CPU is always one.
std::vector<Runtime> linked_runtimes();

/// A linked runtime's name in any case, or `flex` (the CPU), `gpu` (wgpu), `rocm` or `mps`. Throws `not_linked` or
/// `invalid_argument`, listing those linked.
Runtime parse_runtime(std::string_view text);

}  // namespace anydev
