// Which card a lease gets.

#include <ctime>

#include "leases/fixture.hpp"

namespace anydev {

using LeaseChoice = Leasing;

TEST_F(LeaseChoice, EachLeaseGetsTheBestCardThatIsLeftAndAutoNeverFallsToTheCpu) {
  machine.add(nvidia());
  machine.add(nvidia({{"multiprocessors", "80"}}));
  const Lease first = lease();
  const Lease second = lease("auto", {.label = "my job"});
  EXPECT_EQ(name_of(first), "cuda:1");
  EXPECT_EQ(name_of(second), "cuda:0");
  EXPECT_TRUE(says(denial(), Reason::busy, "cuda:1 (Tesla T4) is leased to " + process(), "leases_test", ": my job)"));
  EXPECT_EQ(choice("auto"), "cuda:1") << "select takes no notice of leases";
}

TEST_F(LeaseChoice, ARequestThatListsTheCpuFallsToItAloud) {
  add_cards(1);
  const Lease held = lease();
  const Lease fallen = lease("gpu,cpu", patiently);
  EXPECT_EQ(name_of(fallen), "cpu");
  EXPECT_FALSE(fallen.held());
  EXPECT_PRED2(has, fallen.placement().notes.at(0), "using the CPU: cuda:0 (Tesla T4) is leased");
}

TEST_F(LeaseChoice, AutoIsTheCpuWhereNoGpuCouldEverServe) {
  machine.remove("/dev/shm");
  const Lease first = lease();
  EXPECT_EQ(attempt(), "cpu");
  EXPECT_FALSE(first.placement().degraded());

  machine.add(nvidia());
  machine.write("/dev/shm/other", "");
  EXPECT_TRUE(lease(needing("auto", 20 * gib), patiently).placement().degraded());
}

TEST_F(LeaseChoice, LoadNeverGetsAJobALesserKindOfCard) {
  machine.add(nvidia());
  machine.add(amd({{"multiprocessors", "10"}}));
  machine.add(intel());
  const Lease held = lease();
  EXPECT_EQ(name_of(held), "cuda:0");
  EXPECT_EQ(attempt("auto"), "busy");
  EXPECT_EQ(attempt("gpu"), "busy");
  EXPECT_EQ(attempt("gpu,hip"), "hip:0");
  EXPECT_EQ(attempt("gpu,integrated"), "vulkan:2");
}

TEST_F(LeaseChoice, ACardIsOneCardUnderEveryMaskAndApi) {
  add_cards(2);
  const Lease held = lease("cuda:1");
  for (const char* text : {"cuda:1", "vulkan:1", "wgpu:discrete:1", "pci:0000:3b:00.0", "GPU-a1"}) {
    EXPECT_EQ(attempt(text), "busy") << text;
  }
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1,0");
  EXPECT_EQ(attempt("cuda:0"), "busy");
  EXPECT_EQ(attempt(), "cuda:1");
}

TEST_F(LeaseChoice, ACardThatVulkanFailsToNameIsNotLeasedASecondTime) {
  machine.add(intel());
  const Lease held = lease("gpu");
  machine.set("fail", "vkCreateInstance 1");
  EXPECT_TRUE(says(denial("gpu"), Reason::missing_feature, "does not say which card it is"));
}

TEST_F(LeaseChoice, SlicesOfOneCardAreLeasedApart) {
  for (const char digit : {'b', 'c'}) {
    machine.add(nvidia({{"pci", "0000:3a:00.0"},
                        {"uuid", std::string(32, 'a')},
                        {"slice", std::string(32, digit)},
                        {"apis", "cuda"}}));
  }
  const Lease first = lease();
  const Lease second = lease();
  EXPECT_TRUE(first.environment().at("CUDA_VISIBLE_DEVICES").starts_with("MIG-bbbbbbbb-"));
  EXPECT_TRUE(second.environment().at("CUDA_VISIBLE_DEVICES").starts_with("MIG-cccccccc-"));
  EXPECT_EQ(attempt(), "busy");
}

TEST_F(LeaseChoice, NoNameReachesOutsideTheMask) {
  add_cards(2);
  machine.set_variable("CUDA_VISIBLE_DEVICES", "1");
  const Lease held = lease();
  for (const char* text : {"auto", "gpu", "vulkan"}) EXPECT_EQ(attempt(text), "busy") << text;
  for (const char* text : {"vulkan:0", "pci:0000:3a:00.0"}) EXPECT_EQ(attempt(text, patiently), "hidden") << text;
}

TEST_F(LeaseChoice, ACountIsAllOrNothing) {
  add_cards(3);
  const Lease pair = lease(several(2));
  EXPECT_EQ(name_of(pair), "cuda:0 cuda:1");
  EXPECT_TRUE(says(denial(several(2)), Reason::busy, "2 GPUs are needed"));
  EXPECT_EQ(attempt(), "cuda:2");
}

TEST_F(LeaseChoice, AutoPrefersItsRanksCardAndGpuRankInsists) {
  add_cards(3);
  machine.set_variable("LOCAL_RANK", "1");
  const Lease held = lease();
  EXPECT_EQ(name_of(held), "cuda:1");
  EXPECT_EQ(attempt("auto"), "cuda:0");
  EXPECT_EQ(attempt("gpu:rank"), "busy");
}

TEST_F(LeaseChoice, ARankWhoseCardIsProhibitedTakesAnother) {
  machine.add(nvidia({{"compute_mode", "2"}}));
  machine.add(nvidia());
  machine.set_variable("LOCAL_RANK", "0");
  EXPECT_EQ(attempt(), "cuda:1");
}

TEST_F(LeaseChoice, ACardOnWhichOthersComputeIsPassedOverUnlessShared) {
  machine.add(nvidia({{"owners", "4000000"}}));
  machine.add(nvidia({{"owners", std::to_string(getpid())}}));
  EXPECT_EQ(attempt(), "cuda:1") << "this process is no other";
  EXPECT_EQ(attempt("auto", {.share = true}), "cuda:0");
  // Such an id is the host's, and names nothing inside a container.
  EXPECT_TRUE(says(denial("cuda:0"), Reason::busy, "used without a lease by process 4000000"));

  const Lease held = lease("cuda:0", {.share = true});
  EXPECT_EQ(attempt("cuda:0", {.share = true}), "busy");
}

TEST_F(LeaseChoice, MemoryGivesAwayAUserThatTheDriverDoesNotName) {
  machine.add(nvidia({{"used", "0.5"}}));
  machine.add(nvidia({{"used", "0.5"}, {"display", "1"}}));
  machine.add(nvidia({{"used", "0.5"}, {"drawers", "1"}}));
  machine.add(nvidia({{"used", "0.04"}}));
  EXPECT_EQ(attempt(several(3)), "cuda:1 cuda:2 cuda:3");
  EXPECT_TRUE(says(denial("cuda:0"), Reason::busy, "cannot be seen"));
  machine.write("/dev/dxg", "");
  EXPECT_EQ(attempt(), "cuda:0");
}

TEST_F(LeaseChoice, KfdTellsWhoComputesOnAnAmdCard) {
  for (int added = 0; added < 3; ++added) machine.add(amd());
  const std::string folder = "/sys/devices/virtual/kfd/kfd/proc/";
  machine.write(folder + "4000001/queues/0/gpuid", "1000\n");
  machine.write(folder + "4000002/vram_1001", "7351832576\n");
  machine.write(folder + "4000002/vram_1002", "0\n");
  EXPECT_EQ(attempt(), "hip:2");
  EXPECT_TRUE(says(denial(several(2)), Reason::busy, "process 4000001", "process 4000002"));
}

TEST_F(LeaseChoice, HoldersAreListedAndSurviveJson) {
  add_cards(2);
  const auto before = std::time(nullptr) - 2;
  const Lease held = lease("cuda:1", {.label = "train \"it\""});
  const Inventory inventory = discover();
  EXPECT_TRUE(inventory.devices.at(0).holders.empty());
  const std::vector<Holder>& listed = inventory.devices.at(1).holders;
  ASSERT_EQ(listed.size(), 1U);
  EXPECT_EQ(listed[0].pid, getpid());
  EXPECT_NE(listed[0].user, "");
  EXPECT_EQ(listed[0].command, "train \"it\"");
  EXPECT_GT(listed[0].since.value(), before);
  EXPECT_EQ(holders(held.placement().info), listed);
  EXPECT_EQ(parse_inventory(to_json(inventory)), inventory);
}

}  // namespace anydev
