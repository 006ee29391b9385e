// Drivers that are missing, broken, masked or out of reach.

#include <grp.h>

#include <cerrno>
#include <set>

#include "simulator/fixture.hpp"

namespace anydev {

using Fallback = OnMachine;
using Versions = OnMachine;
using Masks = OnMachine;
using Access = OnMachine;

TEST_F(Fallback, WithNoGpuAutoIsTheCpuAndNothingIsLost) {
  EXPECT_EQ(choice("auto"), "cpu");
  EXPECT_FALSE(select().degraded());
  EXPECT_EQ(choice("gpu"), "no_such_device");
  for (const char* text : {"cuda", "cuda:0", "hip", "metal", "vulkan", "wgpu"}) EXPECT_EQ(choice(text), "no_driver");
}

TEST_F(Fallback, ACardWithNoDriverIsNamedWithWhatToInstall) {
  machine.plug(nvidia({{"apis", ""}}));
  machine.write("/usr/share/misc/pci.ids",
                "1002  AMD\n\t1eb8  Wrong\n10de  NVIDIA\n# a note\n\t1eb8  TU104GL [Tesla T4]\n");
  for (const bool with_software_adapter : {false, true}) {
    if (with_software_adapter) machine.add(llvmpipe());
    const Placement placement = select();
    EXPECT_TRUE(placement.degraded());
    EXPECT_EQ(placement.skipped.at(0).reason, Reason::no_driver);
    EXPECT_PRED2(has, placement.skipped.at(0).detail, "NVIDIA TU104GL [Tesla T4] at pci:0000:3a:00.0");
    EXPECT_PRED2(has, placement.skipped.at(0).remedy, "install NVIDIA's driver");
  }
  EXPECT_EQ(choice("pci:3a:00.0"), "no_driver");
}

TEST_F(Fallback, SoIsOneThatOnlyVulkanCouldReach) {
  machine.plug(intel({{"apis", ""}}));
  machine.add(llvmpipe());
  EXPECT_TRUE(select().degraded());
  EXPECT_TRUE(says(refusal("gpu"), Reason::no_driver, "Intel GPU 8086:9a49", "mesa-vulkan-drivers"));
}

TEST_F(Fallback, AServersDisplayChipAndACardKeptForAGuestAreNoLoss) {
  machine.plug(intel({{"vendor", "0x1a03"}, {"apis", ""}}));
  machine.plug(nvidia({{"apis", ""}}));
  std::filesystem::create_symlink("../drivers/vfio-pci", machine.path("/sys/bus/pci/devices/0000:3b:00.0/driver"));
  EXPECT_FALSE(select().degraded());
}

TEST_F(Fallback, AnAmdCardWithoutRocmWorksThroughVulkan) {
  machine.add(amd({{"apis", "vulkan"}}));
  EXPECT_EQ(choice("auto"), "vulkan:0");
  EXPECT_TRUE(faults().empty());
  EXPECT_EQ(select().info.memory, (Memory{16 * gib, 14 * gib}));
}

TEST_F(Fallback, ABrokenCardIsReportedEvenWhenALesserOneIsChosen) {
  machine.add(nvidia({{"apis", "cuda"}}));
  machine.add(intel());
  machine.set("cuda.init", "803");
  EXPECT_EQ(choice("auto"), "vulkan:0");
  EXPECT_EQ(select().skipped.at(0).reason, Reason::driver_mismatch);
}

TEST_F(Fallback, TooLittleMemoryGivesBothFigures) {
  machine.add(nvidia({{"total", "24"}, {"free", "8"}}));
  EXPECT_TRUE(says(refusal(needing("gpu", 20 * gib)), Reason::insufficient_memory, "20.0 GiB", "8.0 GiB"));
  EXPECT_EQ(choice(needing("auto", 20 * gib)), "cpu");
  EXPECT_EQ(choice(needing("auto", 200 * gib)), "insufficient_memory");
}

TEST_F(Versions, EachStartUpErrorHasItsOwnRemedyAndKeepsTheCodeAndThePath) {
  machine.add(nvidia({{"apis", "cuda"}}));
  const std::map<std::string, Reason> reasons{{"803", Reason::driver_mismatch},  {"804", Reason::driver_mismatch},
                                              {"802", Reason::driver_not_ready}, {"999", Reason::driver_error},
                                              {"805", Reason::driver_not_ready}, {"102", Reason::driver_not_ready}};
  std::set<std::string> remedies;
  for (const auto& [code, reason] : reasons) {
    machine.set("cuda.init", code);
    EXPECT_TRUE(says(refusal("cuda"), reason, "error " + code, machine.path("/usr/lib/libcuda.so.1")));
    EXPECT_EQ(routes(), "cpu");
    remedies.insert(refusal("cuda").remedy());
  }
  EXPECT_EQ(remedies.size(), reasons.size());
}

TEST_F(Versions, AMissingSymbolIsTooOldOrOneEmptyField) {
  machine.add(nvidia({{"apis", "cuda"}}));
  machine.install("cuda_too_old", "/usr/lib/libcuda.so.1");
  EXPECT_TRUE(says(refusal("cuda"), Reason::driver_too_old, "cuDeviceTotalMem_v2"));
  machine.install("cuda_without_uuid", "/usr/lib/libcuda.so.1");
  EXPECT_EQ(select("cuda").info.uuid, "");
  EXPECT_EQ(select("cuda").info.pci, "0000:3a:00.0");
}

TEST_F(Versions, TheToolkitsStubIsPassedOverOrNamed) {
  machine.add(nvidia());
  machine.install("cuda_stub", "/usr/lib/libcuda.so");
  EXPECT_EQ(choice("cuda"), "cuda:0");
  machine.remove("/usr/lib/libcuda.so.1");
  EXPECT_TRUE(says(refusal("cuda"), Reason::driver_stub, machine.path("/usr/lib/libcuda.so")));
}

TEST_F(Versions, ALibraryThatDoesNotLoadGivesTheLoadersWords) {
  machine.write("/usr/lib/libcuda.so.1", "");
  EXPECT_TRUE(says(refusal("cuda"), Reason::driver_error, "file too short"));
}

TEST_F(Versions, OnWslTheDriverIsFoundWithNoBusAndNoNodes) {
  machine.plug(nvidia({{"pci", ""}}));
  machine.install("cuda", "/usr/lib/wsl/lib/libcuda.so.1");
  machine.install("nvml", "/usr/lib/wsl/lib/libnvidia-ml.so.1");
  EXPECT_EQ(choice("auto"), "cuda:0");
  EXPECT_EQ(select().info.memory.free, 15 * gib);
}

TEST_F(Versions, WithoutNvmlFreeMemoryIsUnknown) {
  machine.add(nvidia());
  machine.set("nvml.init", "18");
  EXPECT_EQ(select("cuda").info.memory, (Memory{16 * gib, std::nullopt}));
  machine.remove("/usr/lib/libnvidia-ml.so.1");
  EXPECT_EQ(select("cuda").info.memory, (Memory{16 * gib, std::nullopt}));
  EXPECT_PRED2(has, select(needing("cuda", gib)).notes.at(0), "its total was used");
  EXPECT_EQ(choice(needing("cuda", 17 * gib)), "insufficient_memory");
}

TEST_F(Versions, EitherLayoutOfHipsPropertiesGivesTheArchitecture) {
  machine.add(amd({{"gfx", "gfx90a:sramecc+:xnack-"}}));
  EXPECT_EQ(select("hip").info.architecture, "gfx90a:sramecc+:xnack-");
  machine.remove("/opt/rocm");
  machine.install("hip5", "/custom/lib/libamdhip64.so.5");
  machine.set_variable("ROCM_PATH", "/custom");
  EXPECT_EQ(select("hip").info.architecture, "gfx90a:sramecc+:xnack-");
}

TEST_F(Versions, AnotherMajorVersionOfWgpuIsNotCalled) {
  machine.add(intel());
  machine.set("wgpu.version", "0x1b000400");
  EXPECT_EQ(faults().at(0).subject, "pci:0000:3a:00.0");
  EXPECT_EQ(choice("vulkan:0"), "driver_mismatch");
  EXPECT_EQ(machine.calls("start vulkan"), 0);
}

TEST_F(Masks, ReorderTheCardsWithAllThatIsKnownOfThem) {
  machine.add(nvidia({{"name", "First"}, {"free", "1"}}));
  machine.add(nvidia({{"name", "Second"}, {"free", "2"}}));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1,0");
  const DeviceInfo info = select("cuda:0").info;
  EXPECT_EQ(info.name, "Second");
  EXPECT_EQ(info.uuid, "GPU-a1a1a1a1-1111-2222-3333-444444444444");
  EXPECT_EQ(info.memory.free, 2 * gib);
  EXPECT_EQ(routes(), "cuda:0 vulkan:1 | cuda:1 vulkan:0 | cpu");
}

TEST_F(Masks, AHiddenCardComesBackThroughVulkanOnlyByItsExactName) {
  machine.add(nvidia({{"apis", "cuda vulkan gl"}}));
  for (const std::string value : {"", "-1"}) {
    machine.set_variable("CUDA_VISIBLE_DEVICES", value);
    for (const char* text : {"gpu", "cuda", "cuda:0", "vulkan", "gl", "wgpu", "0", "pci:3a:00.0", "GPU-a0"}) {
      EXPECT_TRUE(says(refusal(text), Reason::hidden, "CUDA_VISIBLE_DEVICES=\"" + value + "\"")) << text;
    }
    EXPECT_EQ(choice("auto"), "cpu");
    EXPECT_EQ(choice("vulkan:0"), "vulkan:0");
  }
}

TEST_F(Masks, HideSomeCardsAndNotOtherVendors) {
  machine.add(nvidia({{"total", "24"}}));
  machine.add(nvidia());
  machine.add(amd({{"apis", "vulkan"}, {"total", "8"}, {"free", "8"}}));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1");
  EXPECT_EQ(choice("vulkan"), "vulkan:1");
  EXPECT_TRUE(says(refusal("cuda:1"), Reason::no_such_device, "CUDA_VISIBLE_DEVICES=\"1\"", "numbered from 0"));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "-1");
  EXPECT_EQ(choice("auto"), "vulkan:2");
}

TEST_F(Masks, HoldWhenTheVendorsRuntimeIsBroken) {
  machine.add(nvidia());
  machine.add(nvidia());
  machine.set("cuda.init", "999");
  for (const auto& [mask, expected] : {std::pair{"1", "vulkan:1"}, {"GPU-a1", "vulkan:1"}, {"", "cpu"}}) {
    machine.set_variable("CUDA_VISIBLE_DEVICES", mask);
    EXPECT_EQ(choice("auto"), expected) << mask;
  }
}

TEST_F(Masks, TakeUuidsAndMigNamesAndSurviveAnyText) {
  machine.add(nvidia({{"name", "Whole"}}));
  machine.add(nvidia({{"name", "Slice"}, {"slice", "bbbbbbbb111122223333444444444444"}, {"apis", "cuda"}}));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "GPU-a0a0");
  EXPECT_EQ(select("cuda").info.name, "Whole");
  machine.set_variable("CUDA_VISIBLE_DEVICES", "MIG-bbbbbbbb-1111-2222-3333-444444444444");
  EXPECT_EQ(select("cuda").info.name, "Slice");

  for (const std::string& text : std::vector<std::string>{",", "GPU-", "0,0", "%s%n{}", "\xff\x1b[2J\"\\\n",
                                                          "99999999999999999999", std::string(16384, '9')}) {
    machine.set_variable("CUDA_VISIBLE_DEVICES", text);
    EXPECT_EQ(choice("gpu"), "hidden");
    EXPECT_FALSE(has(refusal("gpu").what(), "\x1b"));
  }
}

TEST_F(Masks, AmdsTwoApplyInTurn) {
  for (int card = 0; card < 8; ++card) machine.add(amd({{"name", "Card " + std::to_string(card)}}));
  machine.set_variable("ROCR_VISIBLE_DEVICES", "0,3,4,7");
  machine.set_variable("HIP_VISIBLE_DEVICES", "0,1");
  EXPECT_EQ(select("hip:0").info.name, "Card 0");
  EXPECT_EQ(select("hip:1").info.name, "Card 3");
  EXPECT_EQ(choice("hip:2"), "no_such_device");

  machine.set_variable("ROCR_VISIBLE_DEVICES", "1");
  machine.set_variable("HIP_VISIBLE_DEVICES", "1");
  for (const char* text : {"hip", "gpu"}) {
    EXPECT_TRUE(says(refusal(text), Reason::hidden, "ROCR_VISIBLE_DEVICES=\"1\"", "HIP_VISIBLE_DEVICES=\"1\""));
  }
}

TEST_F(Masks, TheReportSaysThatHipReadsNvidiasToo) {
  machine.add(nvidia());
  machine.add(amd());
  machine.set_variable("CUDA_VISIBLE_DEVICES", "-1");
  EXPECT_EQ(choice("auto"), "cpu");
  EXPECT_TRUE(says(refusal("hip"), Reason::hidden, "CUDA_VISIBLE_DEVICES=\"-1\" (which HIP reads too)"));
  machine.set_variable("HIP_VISIBLE_DEVICES", "0");
  EXPECT_EQ(choice("auto"), "hip:0");
}

TEST_F(Masks, AreNotBlamedWhereHipHasNoCardAtAll) {
  machine.add(nvidia());
  machine.install("hip", "/usr/lib/libamdhip64.so.5");
  machine.set_variable("CUDA_VISIBLE_DEVICES", "0");
  EXPECT_EQ(choice("hip"), "no_such_device");
  EXPECT_TRUE(faults().empty());
}

TEST_F(Access, EachWayThatKfdFailsHasItsOwnAdvice) {
  machine.add(amd({{"apis", "hip"}}));
  machine.write("/dev/kfd", std::to_string(EACCES));
  machine.write("/dev/kfd.group", std::to_string(getgrnam("video")->gr_gid));
  EXPECT_TRUE(says(refusal("gpu"), Reason::permission_denied, "/dev/kfd", "usermod -aG video"));

  machine.remove("/dev/kfd");
  EXPECT_TRUE(says(refusal("gpu"), Reason::permission_denied, "/dev/kfd", "pass the device in"));

  machine.write("/dev/kfd", std::to_string(EINVAL));
  EXPECT_TRUE(says(refusal("gpu"), Reason::driver_error, "/dev/kfd", "Invalid argument"));
  EXPECT_FALSE(has(refusal("gpu").what(), "group"));
}

TEST_F(Access, ARenderNodeThatDoesNotOpenIsNotAMissingDriver) {
  machine.add(llvmpipe());
  machine.plug(intel({{"apis", ""}}));
  machine.write("/dev/dri/renderD129", std::to_string(EACCES));
  EXPECT_TRUE(says(refusal("gpu"), Reason::permission_denied, "Intel", "/dev/dri/renderD129"));
}

TEST_F(Access, CudasUnknownErrorNamesAMissingUvmNode) {
  machine.add(nvidia());
  machine.set("cuda.init", "999");
  EXPECT_FALSE(has(refusal("cuda").remedy(), "/dev/nvidia-uvm"));
  machine.remove("/dev/nvidia-uvm");
  EXPECT_PRED2(has, refusal("cuda").remedy(), "/dev/nvidia-uvm");
}

TEST_F(Access, CardsThatAContainerWasNotGivenAreNoFault) {
  machine.add(nvidia());
  machine.plug(nvidia({{"apis", ""}}));
  EXPECT_EQ(choice("auto"), "cuda:0");
  EXPECT_TRUE(faults().empty());
}

TEST_F(Access, RefreshFindsADriverThatBecameReady) {
  machine.add(nvidia({{"apis", "cuda"}}));
  machine.set("cuda.init", "802");
  EXPECT_EQ(Device::refresh(), Device::cpu());
  machine.set("cuda.init", "0");
  EXPECT_EQ(Device::best(), Device::cpu());
  EXPECT_EQ(machine.run("select").out, "cuda:0\n") << "the failure must not reach another process";
  EXPECT_EQ(Device::refresh().to_string(), "cuda:0");
  EXPECT_EQ(Device::best(), Device::cuda());
}

}  // namespace anydev
