// Working cards: which are the same, which is best, and what each can do.

#include <unistd.h>

#include <set>

#include "simulator/fixture.hpp"

namespace anydev {

using Identity = OnMachine;
using Class = OnMachine;
using CardDtype = OnMachine;
using CardMemory = OnMachine;
using Apple = OnMachine;
using Sharing = OnMachine;

TEST_F(Identity, NvmlsRecordsAreJoinedByUuid) {
  machine.add(nvidia({{"free", "1"}}));
  machine.add(nvidia({{"free", "2"}}));
  EXPECT_EQ(select("cuda:0").info.memory.free, gib);
  EXPECT_EQ(select("cuda:1").info.memory.free, 2 * gib);
}

TEST_F(Identity, OneCardThroughThreeApisIsOneEntry) {
  machine.add(nvidia({{"apis", "cuda vulkan gl"}}));
  EXPECT_EQ(routes(), "cuda:0 vulkan:0 gl:0 | cpu");
}

TEST_F(Identity, SoIsOneWithTwoVulkanDrivers) {
  machine.add(amd({{"vulkan_drivers", "radv closed"}, {"apis", "hip vulkan gl"}}));
  EXPECT_EQ(routes(), "hip:0 vulkan:0 vulkan:1 gl:0 | cpu");
  EXPECT_EQ(discover().devices[0].uuid, "GPU-a0a0a0a011112222");
}

TEST_F(Identity, IdenticalCardsStayApartAndGlIsNotCountedAsAFifth) {
  for (int card = 0; card < 4; ++card) machine.add(nvidia({{"apis", "cuda vulkan gl"}}));
  EXPECT_EQ(routes(), "cuda:0 vulkan:0 | cuda:1 vulkan:1 | cuda:2 vulkan:2 | cuda:3 vulkan:3 | gl:0 | cpu");
  Request five("gpu");
  five.count = 5;
  EXPECT_EQ(choice(five), "no_such_device");
  EXPECT_EQ(choice("gl"), "gl:0");
}

TEST_F(Identity, GlIsNotTakenForTheOneCardThatAMaskLeaves) {
  machine.add(nvidia({{"apis", "cuda gl"}}));
  machine.add(nvidia({{"apis", "cuda"}}));
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1");
  EXPECT_EQ(routes(), "cuda:0 | gl:0 | cpu");
  EXPECT_EQ(choice("gl"), "hidden");
}

TEST_F(Identity, MigSlicesOnOneAddressStayApart) {
  for (const char* slice : {"11111111111111111111111111111111", "22222222222222222222222222222222"}) {
    machine.add(nvidia({{"pci", "0000:3b:00.0"}, {"uuid", std::string(32, 'a')}, {"slice", slice}, {"apis", "cuda"}}));
  }
  EXPECT_EQ(routes(), "cuda:0 | cuda:1 | cpu");
  EXPECT_EQ(choice("MIG-2222"), "cuda:1");
  EXPECT_EQ(select("cuda:1").info.memory.free, 15 * gib);
}

TEST_F(Identity, TwoCardsThatOneDriverGivesOneUuidStayApart) {
  for (int card = 0; card < 2; ++card) {
    machine.add(amd({{"pci", ""}, {"uuid", std::string(32, 'a')}, {"apis", "vulkan"}, {"vulkan_drivers", "MoltenVK"}}));
  }
  EXPECT_EQ(routes(), "vulkan:0 | vulkan:1 | cpu");
}

TEST_F(Identity, ACardThatFailsLeavesTheOthersTheirIndices) {
  for (const char* error : {"0", "999", "0", "0"}) machine.add(nvidia({{"error", error}, {"apis", "cuda"}}));
  EXPECT_EQ(routes(), "cuda:0 | cuda:2 | cuda:3 | cpu");
  ASSERT_EQ(faults().size(), 1U);
  EXPECT_TRUE(says(refusal("cuda:1"), Reason::driver_error, "cuda:1", "999"));
}

TEST_F(Class, ADiscreteCardBeatsAnIntegratedOneThatReportsMore) {
  machine.add(intel());
  machine.add(nvidia({{"apis", "vulkan"}}));
  machine.add(intel());
  EXPECT_EQ(select().info.name, "Tesla T4");
  EXPECT_EQ(choice("auto"), "vulkan:0");
  EXPECT_EQ(choice("integrated"), "vulkan:1");
}

TEST_F(Class, EvenOneOnItsVendorsRuntime) {
  machine.add(amd({{"class", "integrated"}, {"gfx", "gfx1151"}}));
  machine.add(intel({{"name", "Arc A770"}, {"class", "discrete"}, {"total", "16"}}));
  EXPECT_EQ(choice("auto"), "vulkan:0");
  EXPECT_EQ(select().info.name, "Arc A770");
}

TEST_F(Class, AnIntegratedGpuAloneIsChosen) {
  machine.add(llvmpipe());
  machine.add(intel());
  EXPECT_EQ(choice("auto"), "vulkan:0");
  EXPECT_EQ(choice("discrete"), "no_such_device");
  EXPECT_EQ(select().dtype, DType::f16);
}

TEST_F(Class, AVirtualGpuIsToldByVulkan) {
  machine.add(intel({{"class", "virtual"}, {"vendor", "0x1af4"}}));
  EXPECT_EQ(choice("vulkan:virtual:0"), "vulkan:0");
  EXPECT_EQ(choice("auto"), "vulkan:0");
}

TEST_F(Class, AFasterCardBeatsAnOldOneWithMoreMemory) {
  machine.add(nvidia({{"name", "Tesla P40"}, {"total", "24"}, {"capability", "61"}, {"multiprocessors", "30"}}));
  machine.add(nvidia({{"name", "RTX 4080"}, {"capability", "89"}, {"multiprocessors", "76"}, {"mhz", "2505"}}));
  EXPECT_EQ(choice("auto"), "cuda:1");
  EXPECT_EQ(select().info.gflops, 48737U);
}

TEST_F(Class, ASoftwareAdapterIsNeverAGpu) {
  machine.add(llvmpipe());
  machine.add(llvmpipe({{"name", "Adapter"}, {"vendor", "0x1414"}, {"product", "0x8c"}, {"class", "integrated"}}));
  machine.write("/dev/dxg", "");
  EXPECT_EQ(choice("auto"), "cpu");
  EXPECT_FALSE(select().degraded());
  for (const char* text : {"vulkan", "gl", "wgpu"}) EXPECT_EQ(choice(text), "software_adapter");
  EXPECT_EQ(choice("gl:software"), "gl:0");
}

TEST_F(Class, AGpuWithoutF64IsPassedOverWhenThatIsNeeded) {
  machine.add(intel());
  Request request;
  request.needs.f64 = true;
  EXPECT_EQ(choice(request), "cpu");
  EXPECT_EQ(select(request).skipped.at(0).reason, Reason::missing_feature);
}

TEST_F(Class, AnEngineForAnotherGfxIsUnsupportedAndNothingIsOverridden) {
  machine.add(amd({{"gfx", "gfx1031"}}));
  Request request("gpu");
  request.engine = {.runtimes = {Runtime::hip}, .architectures = {"gfx1030"}};
  EXPECT_TRUE(says(refusal(request), Reason::unsupported_arch, "gfx1031", "gfx1030"));
  EXPECT_EQ(std::getenv("HSA_OVERRIDE_GFX_VERSION"), nullptr);
}

TEST_F(CardDtype, FollowsTheHardwareAndTheModelsTraining) {
  struct Case {
    simulated::Card card;
    const char* device;
    DType plain;
    DType trained_in_bf16;
  };
  using enum DType;
  const std::vector<Case> cases{
      {nvidia({{"capability", "52"}}), "cuda:0", f32, f32},
      {nvidia({{"capability", "60"}}), "cuda:1", f16, f32},
      {nvidia({{"capability", "61"}}), "cuda:2", f32, f32},
      {nvidia({{"name", "NVIDIA GeForce GTX 1660"}}), "cuda:3", f32, f32},
      {nvidia({{"name", "Tesla T4"}}), "cuda:4", f16, f32},
      {nvidia({{"name", "A100"}, {"capability", "80"}}), "cuda:5", f16, bf16},
      {amd({{"gfx", "gfx803"}}), "hip:0", f32, f32},
      {amd({{"gfx", "gfx1030"}}), "hip:1", f16, f32},
      {amd({{"gfx", "gfx90a"}}), "hip:2", f16, bf16},
      {amd({{"gfx", "gfx1100"}}), "hip:3", f16, bf16},
      {apple(), "metal:0", f16, f32},
      {apple({{"family", "9"}, {"default", "0"}}), "metal:1", f16, bf16},
  };
  for (const Case& each : cases) machine.add(each.card);
  for (const Case& each : cases) {
    EXPECT_EQ(select(each.device).dtype, each.plain) << each.device;
    EXPECT_EQ(select_dtype({}, Device::parse(each.device), bf16), each.trained_in_bf16) << each.device;
  }
}

TEST_F(CardMemory, AnIntegratedCudaDeviceHasTheHostsAvailableMemory) {
  machine.add(nvidia({{"class", "integrated"}, {"total", "128"}, {"apis", "cuda"}}));
  EXPECT_EQ(select().info.memory, (Memory{128 * gib, 100 * gib, true}));
}

TEST_F(CardMemory, AnApuCountsWhatItMayBorrowButNeverMoreThanTheRam) {
  const auto apu = [](const char* set_aside, const char* gtt) {
    return amd({{"class", "integrated"}, {"gfx", "gfx1151"}, {"total", set_aside}, {"free", set_aside}, {"gtt", gtt}});
  };
  machine.add(apu("0.5", "108"));
  EXPECT_EQ(choice(needing("gpu", 40 * gib)), "hip:0");
  EXPECT_EQ(select("hip:0").info.memory, (Memory{(108 * gib) + (gib / 2), (100 * gib) + (gib / 2), true}));
  machine.add(apu("0.5", "400"));
  EXPECT_EQ(select("hip:1").info.memory.total, 128 * gib);
}

TEST_F(CardMemory, VulkanGivesTheCardsOwnHeapAndItsBudget) {
  machine.add(intel({{"class", "discrete"}, {"total", "16"}, {"free", "5"}, {"budget", "1"}}));
  EXPECT_EQ(select().info.memory, (Memory{16 * gib, 5 * gib}));
}

TEST_F(Apple, TheDefaultDeviceComesFirst) {
  machine.add(apple({{"name", "Intel UHD"}, {"family", "0"}, {"default", "0"}}));
  machine.add(apple({{"name", "Radeon Pro"}, {"family", "0"}, {"class", "discrete"}}));
  EXPECT_EQ(routes(), "metal:0 | metal:1 | cpu");
  EXPECT_EQ(select("metal:0").info.name, "Radeon Pro");
  EXPECT_EQ(choice("metal:integrated:0"), "metal:1");
}

TEST_F(Apple, WithNoDefaultTheOneListedIsUsed) {
  machine.add(apple({{"default", "0"}}));
  EXPECT_EQ(choice("auto"), "metal:0");
  EXPECT_EQ(select().info.architecture, "apple7");
}

TEST_F(Apple, MetalThroughWgpuIsAnotherRouteToTheSameGpu) {
  machine.add(apple({{"apis", "metal msl"}, {"vendor", "0"}}));
  EXPECT_EQ(routes(), "metal:0 msl:0 | cpu");
  EXPECT_EQ(choice("wgpu:0"), "msl:0");
}

TEST_F(Apple, NoDeviceAtAllIsAnError) {
  machine.install("metal", "/System/Library/Frameworks/Metal.framework/Metal");
  machine.install("metal", "/usr/lib/libobjc.A.dylib");
  EXPECT_TRUE(says(refusal("mps"), Reason::no_such_device, "Metal lists no device"));
}

TEST_F(Sharing, AnExclusiveCardThatIsHeldIsBusy) {
  machine.add(nvidia({{"compute_mode", "3"}, {"owners", "4242424"}}));
  machine.add(nvidia({{"compute_mode", "3"}}));
  EXPECT_EQ(choice("auto"), "cuda:1");
  EXPECT_TRUE(says(refusal("cuda:0"), Reason::busy, "4242424"));
}

TEST_F(Sharing, ButNotIfTheCallerOrAnMpsServerHoldsItOrItIsShared) {
  machine.write("/proc/77/comm", "nvidia-cuda-mps\n");
  machine.add(nvidia({{"compute_mode", "3"}, {"owners", std::to_string(getpid())}}));
  machine.add(nvidia({{"compute_mode", "3"}, {"owners", "77"}}));
  machine.add(nvidia({{"owners", "78 79"}}));
  machine.add(nvidia({{"compute_mode", "2"}}));
  for (const char* name : {"cuda:0", "cuda:1", "cuda:2"}) EXPECT_EQ(choice(name), name);
  EXPECT_EQ(select("cuda:2").info.processes, (std::vector<std::uint32_t>{78, 79}));
  EXPECT_EQ(choice("cuda:3"), "busy");
}

TEST_F(Sharing, EightRanksGetEightCardsUnderEachLauncher) {
  for (int card = 0; card < 8; ++card) machine.add(nvidia());
  machine.add(intel());
  for (const char* variable : {"SLURM_LOCALID", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "LOCAL_RANK"}) {
    std::set<Device> taken;
    for (int rank = 0; rank < 8; ++rank) {
      machine.set_variable(variable, std::to_string(rank));
      taken.insert(select().device);
    }
    EXPECT_EQ(taken.size(), 8U) << variable;
    EXPECT_TRUE(taken.rbegin()->is_cuda());
  }
}

TEST_F(Sharing, ARankThatIsShownOneCardGetsIt) {
  for (int card = 0; card < 8; ++card) machine.add(nvidia());
  machine.set_variable("SLURM_LOCALID", "3");
  machine.set_variable("CUDA_VISIBLE_DEVICES", "3");
  EXPECT_EQ(choice("auto"), "cuda:0");
  EXPECT_EQ(select().info.pci, "0000:3d:00.0");
}

}  // namespace anydev
