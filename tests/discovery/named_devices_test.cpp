#include "base/text.hpp"
#include "simulator/fixture.hpp"

namespace anydev {
namespace {

struct NamedDevices : OnMachine {
  NamedDevices() {
    machine.add(llvmpipe({{"apis", "vulkan"}}));
    machine.add(intel({{"apis", "vulkan gl"}}));
    machine.add(nvidia());
    machine.add(nvidia());
  }
};

using AutomaticApi = OnMachine;

}  // namespace

TEST_F(NamedDevices, KeepTheNameThatWasAskedFor) {
  EXPECT_EQ(Device::cuda(1).to_string(), "cuda:1");
  EXPECT_EQ(Device::wgpu().to_string(), "wgpu:0");
  EXPECT_EQ(Device::vulkan(Kind::discrete(1)).to_string(), "vulkan:discrete:1");
  EXPECT_EQ(describe(Device::vulkan(2)).name, "Intel Iris Xe");
  EXPECT_EQ(describe(Device::vulkan(3)), describe(Device::wgpu(Kind::software())));
  EXPECT_EQ(machine.calls("spawn"), 3) << "each driver's answer is remembered";
}

TEST_F(NamedDevices, AnErrorTellsTheRuntimeTheCountAndTheDriversReason) {
  const Error beyond = error_of([] { Device::vulkan(Kind::discrete(2)); });
  EXPECT_EQ(beyond.reason(), Reason::no_such_device);
  EXPECT_EQ(beyond.runtime(), Runtime::wgpu);
  EXPECT_EQ(beyond.available(), 2U);
  EXPECT_EQ(beyond.cause(), std::nullopt);

  const Error absent = error_of([] { Device::hip(); });
  EXPECT_TRUE(says(absent, Reason::no_such_device, "libamdhip64"));
  EXPECT_EQ(absent.available(), 0U);
  EXPECT_EQ(absent.cause(), Reason::no_driver);

  EXPECT_EQ(error_of([] { Device::cuda(65536); }).available(), 2U);
  EXPECT_EQ(error_of([] { Device::vulkan(8192); }).available(), 4U);
  EXPECT_EQ(error_of([] { Device::metal(Kind::software()); }).reason(), Reason::no_such_device);
  EXPECT_EQ(error_of([] { Device::dx12(); }).reason(), Reason::no_such_device);
}

TEST_F(NamedDevices, IfAvailableFallsToTheCpuAndLogsWhy) {
  std::string log;
  set_log_callback([&](std::string_view message) { log += message; });
  EXPECT_EQ(Device::cuda_if_available(1), Device::parse("cuda:1"));
  EXPECT_EQ(log, "");
  EXPECT_EQ(Device::metal_if_available(), Device::cpu());
  set_log_callback({});
  EXPECT_PRED2(has, log, "Metal was not found");
}

TEST_F(NamedDevices, OnChecksTheOtherApi) {
  EXPECT_EQ(Device::vulkan(Kind::integrated()).on(GraphicsApi::gl).to_string(), "gl:integrated:0");
  EXPECT_EQ(error_of([] { Device::vulkan(1).on(GraphicsApi::gl); }).available(), 1U);
  const Error not_wgpu = error_of([] { Device::cuda().on(GraphicsApi::vulkan); });
  EXPECT_EQ(not_wgpu.reason(), Reason::no_such_device);
  EXPECT_EQ(not_wgpu.available(), 0U);
}

TEST_F(NamedDevices, AnExistingOneIsNeverCheckedAndCarriesNoApi) {
  const Device existing = Device::wgpu(Kind::existing(9000));
  EXPECT_EQ(existing.to_string(), "wgpu:existing:9000");
  EXPECT_EQ(Device::gl(Kind::existing(9000)), existing);
  EXPECT_EQ(existing.on(GraphicsApi::dx12), existing);
  EXPECT_EQ(Device::metal(Kind::existing(7)).to_string(), "metal:existing:7");
  EXPECT_EQ(machine.calls(""), 0);
}

TEST_F(NamedDevices, EnumerateKeepsTheTypeTheApiAndTheCallersByte) {
  using Ids = std::vector<DeviceId>;
  EXPECT_EQ(Device::enumerate({0xAB00, 7}), (Ids{{0xAB00, 0}, {0xAB00, 1}}));
  EXPECT_EQ(Device::enumerate({0x60, 8192}), (Ids{{0x60, 8192}, {0x60, 8193}}));
  EXPECT_EQ(Device::enumerate({0x63, 0}), (Ids{{0x63, 0}}));
  EXPECT_EQ(Device::enumerate({0x180, 0}), (Ids{{0x180, 0}}));
  for (const DeviceId id : {DeviceId{0x20, 0}, {0xA0, 0}, {0x65, 9000}}) EXPECT_EQ(Device::enumerate(id), Ids{});
  EXPECT_EQ(base::join_names(Device::enumerate_all()),
            "cuda:0, cuda:1, vulkan:0, vulkan:1, vulkan:2, gl:0, cpu, vulkan:3");
}

TEST_F(NamedDevices, BestIsWorkedOutOnceAndFailsOnlyForAnydevDevice) {
  Device seen_by_the_log;
  set_log_callback([&](std::string_view) { seen_by_the_log = Device::best(); });
  EXPECT_EQ(Device::refresh().to_string(), "cuda:0");
  set_log_callback({});
  EXPECT_EQ(seen_by_the_log.to_string(), "cuda:0");
  EXPECT_EQ(Device::best().to_string(), "cuda:0");
  EXPECT_EQ(machine.calls("spawn"), 1);
  machine.set_variable("ANYDEV_DEVICE", "hip");
  EXPECT_EQ(error_of([] { Device::refresh(); }).reason(), Reason::no_driver);
}

TEST_F(AutomaticApi, IsTheFirstWithHardwareElseTheFirstWithAny) {
  machine.add(llvmpipe({{"apis", "vulkan"}}));
  EXPECT_EQ(choice("wgpu:0"), "vulkan:0");
  machine.add(intel({{"apis", "gl"}}));
  EXPECT_EQ(choice("wgpu:0"), "gl:0");
  EXPECT_TRUE(faults().empty());
}

}  // namespace anydev
