#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "selection/inventories.hpp"

namespace anydev {
namespace {

Request counted(const char* text, std::size_t count) {
  Request request(text);
  request.count = count;
  return request;
}

Request built_for(const char* text, std::vector<std::string> architectures) {
  Request request(text);
  request.engine.architectures = std::move(architectures);
  return request;
}

Inventory one_card(const char* route, const char* architecture = "") {
  Inventory inventory = machine_with({card({route})});
  inventory.devices[0].architecture = architecture;
  return inventory;
}

Inventory random_machine(std::mt19937& random) {
  std::vector<DeviceInfo> cards;
  std::map<std::string, int> next;
  for (auto left = random() % 6; left > 0; --left) {
    std::vector<std::string> routes;
    for (const char* api : {random() % 2 == 0 ? "cuda" : "hip", "vulkan", "gl"}) {
      if (random() % 2 == 0) routes.push_back(api + (":" + std::to_string(next[api]++)));
    }
    if (routes.empty()) continue;
    DeviceInfo& info = cards.emplace_back(card(routes, static_cast<DeviceClass>(random() % 4)));
    info.gflops = 1000 * (1 + random() % 2);
    info.memory = {(8 + random() % 2) * gib, random() % 8 * gib};
  }
  return machine_with(cards);
}

Error unreadable(const std::string& json) {
  return error_of([&] { parse_inventory(json); });
}

}  // namespace

TEST(Ranking, EachRuleDecidesOnlyWhenThoseBeforeItTie) {
  const auto best = [](const DeviceInfo& first, const DeviceInfo& second) {
    return outcome("gpu", machine_with({first, second}));
  };
  const auto with = [](DeviceInfo info, std::uint64_t gflops, std::uint64_t memory) {
    info.gflops = gflops;
    info.memory.total = memory * gib;
    return info;
  };
  EXPECT_EQ(best(with(card({"cuda:0"}, DeviceClass::integrated), 9, 99), card({"vulkan:0"})), "vulkan:0");
  EXPECT_EQ(best(card({"vulkan:0"}, DeviceClass::virtual_gpu), card({"gl:0"}, DeviceClass::integrated)), "gl:0");
  EXPECT_EQ(best(with(card({"vulkan:0"}), 9, 99), with(card({"hip:0"}), 1, 1)), "hip:0");
  EXPECT_EQ(best(with(card({"cuda:0"}), 1, 99), with(card({"hip:0"}), 2, 1)), "hip:0");
  EXPECT_EQ(best(with(card({"cuda:0"}), 1, 1), with(card({"hip:0"}), 1, 2)), "hip:0");
  EXPECT_EQ(best(card({"hip:0"}), card({"cuda:1"})), "cuda:1");
  EXPECT_EQ(best(card({"cuda:1"}), card({"cuda:0"})), "cuda:0");
}

TEST(Ranking, LoadMovesTheChoiceOnlyIfMemoryIsAskedFor) {
  Inventory inventory = machine_with({card({"cuda:0"}), card({"cuda:1"})});
  inventory.devices[0].memory.free = gib;
  Request request;
  const Placement idle = select(request, inventory);
  EXPECT_EQ(idle.device.to_string(), "cuda:0");
  ASSERT_EQ(idle.runners_up.size(), 1U);
  EXPECT_EQ(idle.runners_up[0].device.to_string(), "cuda:1");
  request.min_memory = 2 * gib;
  EXPECT_EQ(outcome(request, inventory), "cuda:1");
}

TEST(Ranking, TheOrderOfTheInventoryNeverMatters) {
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    const Inventory inventory = random_machine(random);
    Inventory shuffled = inventory;
    std::shuffle(shuffled.devices.begin(), shuffled.devices.end(), random);
    for (const char* text : {"auto", "gpu:1", "integrated", "wgpu", "wgpu:discrete:1", "hip,gl"}) {
      Request request = counted(text, 1 + random() % 2);
      request.min_memory = random() % 4 * gib;
      ASSERT_EQ(to_json(explain(request, inventory)), to_json(explain(request, shuffled))) << to_json(inventory);
    }
  }
}

TEST(Fallback, ARequestFallsBackOnlyToWhatItListsAndFailsWithItsFirstItem) {
  Inventory inventory = machine_with({card({"vulkan:0"}, DeviceClass::software)});
  inventory.problems = {{"cuda", Reason::driver_mismatch, "versions differ", "reboot", true}};
  EXPECT_EQ(outcome("cuda,vulkan", inventory), "driver_mismatch");
  EXPECT_EQ(outcome("vulkan,cuda", inventory), "software_adapter");
  EXPECT_EQ(outcome("gpu", inventory), "driver_mismatch");
  EXPECT_FALSE(select("cuda,cpu", inventory).degraded());

  const Placement placement = select("auto", inventory);
  EXPECT_TRUE(placement.degraded());
  EXPECT_EQ(placement.summary(), "cpu (card cpu) in f32: versions differ");
}

TEST(Fallback, ARuntimeThatIsNotInTheBuildIsNotLinked) {
  Inventory inventory = machine_with({});
  inventory.linked = {Runtime::cpu};
  for (const char* text : {"cuda", "hip:0", "mps", "vulkan", "gl:software"}) {
    EXPECT_EQ(outcome(text, inventory), "not_linked") << text;
  }
}

TEST(Count, IsAllOrNothing) {
  Inventory inventory = machine_with({card({"cuda:0", "vulkan:0"}), card({"cuda:1", "vulkan:1"}), card({"cuda:2"})});
  EXPECT_EQ(outcome(counted("auto", 2), inventory), "cuda:0 cuda:1");
  EXPECT_EQ(outcome(counted("cuda:2,vulkan:0,cuda:0", 2), inventory), "cuda:2 vulkan:0");
  EXPECT_EQ(outcome(counted("cuda:0,vulkan:0", 2), inventory), "no_such_device");
  EXPECT_EQ(outcome(counted("auto", 4), inventory), "no_such_device");
  inventory.devices[1].unavailable = {"cuda:1", Reason::busy, "held"};
  EXPECT_EQ(outcome(counted("auto", 2), inventory), "cuda:0 cuda:2");
  EXPECT_EQ(outcome(counted("auto", 3), inventory), "busy");
}

TEST(Rank, CountsOnlyTheBestClassAndIgnoresLoad) {
  Inventory inventory = machine_with({card({"cuda:0", "vulkan:0"}), card({"cuda:1"}), card({"cuda:2"}),
                                      card({"cuda:3"}), card({"vulkan:1"}, DeviceClass::integrated)});
  inventory.devices[0].unavailable = {"cuda:0", Reason::busy, "held by rank 0"};
  inventory.local_rank = 1;
  EXPECT_EQ(outcome("auto", inventory), "cuda:1");
  EXPECT_EQ(outcome(counted("gpu:rank", 2), inventory), "cuda:2 cuda:3");
  inventory.local_rank = 6;
  EXPECT_EQ(outcome("auto", inventory), "cuda:2");
  inventory.local_rank = 4;
  EXPECT_EQ(outcome("gpu:rank", inventory), "busy");
}

TEST(Engine, ACardNewerThanItsCodeIsUnsupportedWithBothSidesListed) {
  const Request request = built_for("gpu", {"sm_50", "sm_80", "sm_90"});
  const Error error = error_of([&] { select(request, one_card("cuda:0", "sm_120")); });
  EXPECT_TRUE(says(error, Reason::unsupported_arch, "sm_120", "sm_50, sm_80, sm_90"));
}

TEST(Engine, CodeRunsWhereItsVendorSays) {
  const auto runs = [](const char* code, const char* architecture) {
    const char* route = *code == 'g' ? "hip:0" : "cuda:0";
    return explain(built_for("gpu", {code}), one_card(route, architecture)).placement.has_value();
  };
  EXPECT_TRUE(runs("sm_80", "sm_89"));
  EXPECT_FALSE(runs("sm_86", "sm_80"));
  EXPECT_TRUE(runs("compute_90", "sm_120"));
  EXPECT_FALSE(runs("compute_90a", "sm_120"));
  EXPECT_TRUE(runs("sm_100f", "sm_103"));
  EXPECT_FALSE(runs("sm_100a", "sm_103"));
  EXPECT_TRUE(runs("gfx90a", "gfx90a:sramecc+:xnack-"));
  EXPECT_FALSE(runs("gfx90a:xnack+", "gfx90a:sramecc+:xnack-"));
  EXPECT_FALSE(runs("gfx1030", "gfx1031"));
  EXPECT_TRUE(runs("gfx10-3-generic", "gfx1031"));
  EXPECT_FALSE(runs("gfx9-generic", "gfx90a"));
}

TEST(Engine, ItsRuntimesPickTheRouteAndItsDtypesBoundAuto) {
  const Inventory inventory = machine_with({card({"cuda:0", "vulkan:0"})});
  Request request;
  request.engine = {.name = "this build", .runtimes = {Runtime::wgpu}, .dtypes = {DType::f32}};
  EXPECT_EQ(outcome(request, inventory), "vulkan:0");
  EXPECT_EQ(select(request, inventory).dtype, DType::f32);

  request.engine.runtimes = {Runtime::cpu};
  const Placement placement = select(request, inventory);
  EXPECT_TRUE(placement.degraded());
  EXPECT_EQ(placement.why, "cuda:0 (card cuda:0) is fine, but this build has no cuda");
}

TEST(Features, ALimitThatIsTooLowIsMissing) {
  Inventory inventory = one_card("vulkan:0");
  inventory.devices[0].routes[0].features = {.block_size = 256, .shared_memory = 16384, .buffer_size = gib};
  Request request("gpu");
  request.needs = inventory.devices[0].routes[0].features;
  EXPECT_TRUE(says(error_of([&] { select(request, inventory); }), Reason::missing_feature, "allows 16128"));
  request.engine.runtimes = {Runtime::wgpu};
  EXPECT_EQ(outcome(request, inventory), "vulkan:0");
  request.needs = {true, true, 1024, 49152, 2 * gib};
  EXPECT_TRUE(says(error_of([&] { select(request, inventory); }), Reason::missing_feature, "f64", "64-bit atomics",
                   "1024 threads", "allows 256", "shared memory", "in a buffer"));
}

TEST(Features, WhereTheCpuIsRefusedTooTheErrorSaysWhy) {
  Request request;
  request.needs.block_size = 2048;
  EXPECT_TRUE(says(error_of([&] { select(request, one_card("vulkan:0")); }), Reason::missing_feature, "vulkan:0",
                   "; and cpu", "allows 1024"));
}

TEST(Units, LeaveOutTheGpu) {
  Request request;
  for (const ComputeUnits units : {ComputeUnits::cpu_only, ComputeUnits::cpu_and_neural_engine}) {
    request.units = units;
    const Placement placement = select(request, one_card("metal:0"));
    EXPECT_TRUE(placement.device.is_cpu());
    EXPECT_EQ(placement.dtype, DType::f32);
    EXPECT_EQ(placement.skipped.at(0).reason, Reason::excluded_by_units);
  }
  request.units = ComputeUnits::cpu_and_gpu;
  EXPECT_EQ(outcome(request, one_card("metal:0")), "metal:0");
}

TEST(Dtype, AnExplicitOneIsKeptWithANoteAndSoftwareGetsF32) {
  const Inventory inventory = machine_with({card({"cuda:0"}), card({"vulkan:0"}, DeviceClass::software)});
  EXPECT_EQ(select("vulkan:software", inventory).dtype, DType::f32);
  Request request;
  request.dtype = DType::bf16;
  const Placement placement = select(request, inventory);
  EXPECT_EQ(placement.dtype, DType::bf16);
  EXPECT_EQ(placement.notes, std::vector<std::string>{"bf16 is emulated on cuda:0 (card cuda:0)"});
}

TEST(InventoryJson, RoundTrips) {
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    Inventory inventory = random_machine(random);
    inventory.problems = {{"hip", Reason::hidden, R"(a "quoted" \ detail)", "", true}};
    inventory.variables = {{"ANYDEV_DEVICE", "gpu\r"}};
    inventory.local_rank = round;
    inventory.devices[0].unavailable = inventory.problems[0];
    EXPECT_TRUE(parse_inventory(to_json(inventory)) == inventory) << to_json(inventory);
  }
}

TEST(InventoryJson, AByteOrderMarkAndCrlfReadTheSame) {
  const Inventory inventory = one_card("cuda:0");
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : to_json(inventory)) windows += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  EXPECT_TRUE(parse_inventory(windows) == inventory);
}

TEST(InventoryJson, TheDocumentedFieldsAreEnough) {
  const Inventory inventory = parse_inventory(R"({"format": 1, "devices": [{"name": "T4", "class": "discrete",
      "memory": {"total": 1.6e10, "free": null}, "dtypes": {"f16": "native"}, "routes": ["cuda:0", "vulkan:0"]}]})");
  EXPECT_EQ(select("auto", inventory).summary(), "cuda:0 (T4) in f16: the only GPU that fits");
  EXPECT_EQ(inventory.devices.at(0).memory.total, 16'000'000'000U);
}

TEST(InventoryJson, AMistakeIsNamedWithItsPlace) {
  const auto with_device = [](const std::string& fields) {
    return unreadable(R"({"format": 1, "devices": [{"name": "T4", "class": "discrete", )" + fields + "}]}");
  };
  constexpr Reason bad = Reason::invalid_argument;
  EXPECT_TRUE(says(unreadable(""), bad, "not JSON"));
  EXPECT_TRUE(says(unreadable("{\n\"format\": 1,"), bad, "line 2"));
  EXPECT_TRUE(says(unreadable("[]"), bad, "an object"));
  EXPECT_TRUE(says(unreadable(R"({"format": 2})"), bad, "format", "is 2"));
  EXPECT_TRUE(says(unreadable(R"({"format": 1})"), bad, "devices", "missing"));
  EXPECT_TRUE(says(unreadable(std::string(100000, '[')), bad, "levels"));
  EXPECT_TRUE(says(with_device(R"("routes": [])"), bad, "devices[0].routes"));
  EXPECT_TRUE(says(with_device(R"("routes": ["gpu"])"), bad, "devices[0].routes[0]"));
  EXPECT_TRUE(says(with_device(R"("routes": ["cuda:0", "cuda:0"])"), bad, "routes[1]"));
  EXPECT_TRUE(says(with_device(R"("routes": ["cuda:0"], "memory": {"free": -1})"), bad, "memory.free", "-1"));
}

}  // namespace anydev
