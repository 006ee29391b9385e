// The vendors' real libraries that run without a GPU.

#include <fmt/core.h>

#include <filesystem>

#include <anydev/device.hpp>

#include "base/process.hpp"
#include "device/name.hpp"
#include "drivers/vendor_files.hpp"
#include "errors.hpp"

namespace anydev {
namespace {

namespace fs = std::filesystem;

// The loader reads its path at start-up, so this takes a new process.
Inventory list_with_libraries_in(const fs::path& folder) {
  const auto outcomes = base::run_all(
      {{{"/bin/sh", "-c", R"(LD_LIBRARY_PATH=$1 "$0" list --json | tr -d '\n')", ANYDEV_COMMAND, folder}}},
      std::chrono::minutes(2));
  return parse_inventory(outcomes.at(0).reply.value_or(""));
}

}  // namespace

TEST(RealLibraries, TheCudaToolkitsStubIsNamed) {
  if (!is_linked(Runtime::cuda)) GTEST_SKIP() << "this build has no CUDA";
  if (!fs::exists(CUDA_STUB)) SKIP_FOR_LACK_OF("stubs/libcuda.so, from the CUDA toolkit");
  // Under the driver's own name, so that it also comes before a real one.
  const fs::path folder = fmt::format("{}anydev-stub-{}", testing::TempDir(), base::process_id());
  fs::create_directories(folder);
  fs::create_symlink(CUDA_STUB, folder / "libcuda.so.1");
  const Inventory inventory = list_with_libraries_in(folder);
  fs::remove_all(folder);
  EXPECT_TRUE(says(explain("cuda", inventory).error.value(), Reason::driver_stub, folder.string(), "error 34"));
}

TEST(RealLibraries, HipWithNoDeviceSaysSo) {
  if (!is_linked(Runtime::hip)) GTEST_SKIP() << "this build has no HIP";
  if (fs::exists("/sys/class/kfd")) GTEST_SKIP() << "this machine may have an AMD GPU";
  if (!fs::exists(HIP_LIBRARY)) SKIP_FOR_LACK_OF("HIP's runtime, from Debian's libamdhip64-dev");
  const Inventory inventory = list_with_libraries_in(fs::path(HIP_LIBRARY).parent_path());
  EXPECT_TRUE(says(explain("hip", inventory).error.value(), Reason::no_such_device, "libamdhip64.so", "error 10"));
}

TEST(RealLibraries, WgpuFindsLavapipeAndLlvmpipe) {
  if (!is_linked(Runtime::wgpu)) GTEST_SKIP() << "this build has no wgpu";
  const Inventory inventory = discover();
  for (const char* name : {"vulkan:software", "gl:software"}) {
    const Report report = explain(name, inventory);
    if (!report.placement) SKIP_FOR_LACK_OF(fmt::format("Mesa's {}: {}", name, report.error->what()));
    const DeviceInfo& info = report.placement->info;
    EXPECT_TRUE(info.name.starts_with("llvmpipe")) << info.name;
    EXPECT_EQ(info.device_class, DeviceClass::software);
    EXPECT_GE(info.routes.at(0).features.block_size, 256U);
    EXPECT_EQ(report.placement->dtype, DType::f32);
  }
  EXPECT_NE(select("auto", inventory).info.device_class, DeviceClass::software);
}

}  // namespace anydev
