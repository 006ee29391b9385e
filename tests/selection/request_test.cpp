#include <gtest/gtest.h>

#include <random>

#include "selection/inventories.hpp"

namespace anydev {
namespace {

Inventory workstation() {
  Inventory inventory =
      machine_with({card({"cuda:0", "vulkan:0"}), card({"cuda:1", "vulkan:1"}), card({"hip:0"}), card({"metal:0"}),
                    card({"vulkan:2", "gl:0"}, DeviceClass::integrated), card({"vulkan:3"}, DeviceClass::software)});
  inventory.devices[0].uuid = "GPU-aa11";
  inventory.devices[1].uuid = "GPU-aa22";
  inventory.devices[1].pci = "0000:3b:00.0";
  return inventory;
}

Error refusal(const Request& request, const Inventory& inventory = workstation()) {
  return error_of([&] { select(request, inventory); });
}

}  // namespace

TEST(Request, EverySpellingFindsItsDevice) {
  const std::map<std::string, std::vector<const char*>> spellings{
      {"cuda:0",
       {"", "auto", " AUTO ", "gpu", "discrete", "gpu:rank", "cuda:rank", "0", "cuda", "GPU-aa1", "cuda:7,gpu",
        "0,-1"}},
      {"cuda:1", {"cuda:1", "gpu:1", "1", "cuda(1)", "CUDA1", "gpu-AA22", "pci:0000:3B:00.0", " cuda:1 , cpu\r\n"}},
      {"hip:0", {"hip", "rocm", "ROCm0", "rocm:0"}},
      {"metal:0", {"metal", "mps", "mps:0", "MTL0", "metal:discrete:0"}},
      {"vulkan:0", {"wgpu", "vulkan", "wgpu:0"}},
      {"vulkan:1", {"vulkan:discrete:1"}},
      {"vulkan:2", {"integrated", "wgpu:integrated:0"}},
      {"vulkan:3", {"vulkan:software", "wgpu:software", "vulkan:3"}},
      {"gl:0", {"gl"}},
      {"cpu", {"cpu", "flex", "cpu:0", "-1", "cpu,gpu", "cuda:99999999999999999999999,cpu"}},
      {"no_such_device", {"cuda:2", "gpu:2", "dx12", "vulkan:8192", "GPU-b", "pci:01:00.0", "wgpu:existing:0"}},
  };
  for (const auto& [expected, texts] : spellings) {
    for (const char* text : texts) EXPECT_EQ(outcome(text, workstation()), expected) << text;
  }
}

TEST(Request, AMisspellingNamesTheNearestValidOneAndTheRuntimes) {
  const std::map<std::string, std::string> nearest{
      {"cuda:", "cuda:0"},
      {"cuda:-1", "cuda:1"},
      {"cuda:1x", "cuda:1"},
      {"tpu", "gpu"},
      {"cdua:2", "cuda:2"},
      {"vulcan", "vulkan"},
      {"gpu0", "gpu:0"},
      {"cuda 1", "cuda:1"},
      {"\"cpu\"", "cpu"},
      {"nvidia", "cuda"},
      {"opengl", "gl"},
      {"atuo", "auto"},
      {"vulkan:discrete", "vulkan:discrete:0"},
  };
  for (const auto& [typed, meant] : nearest) {
    EXPECT_TRUE(says(refusal(typed), Reason::invalid_argument, "did you mean " + meant + "?", "cuda, hip, metal"));
  }
}

TEST(Request, WhatWouldBeMisreadIsRefused) {
  EXPECT_TRUE(says(refusal("0,1"), Reason::invalid_argument, "count"));
  EXPECT_TRUE(says(refusal("Vulkan1"), Reason::invalid_argument, "llama.cpp"));
  EXPECT_TRUE(says(refusal("cuda,,cpu"), Reason::invalid_argument, "empty item"));
  EXPECT_TRUE(says(refusal("GPU-aa"), Reason::invalid_argument, "cuda:0", "cuda:1"));
  EXPECT_TRUE(says(refusal("cpu,tpu"), Reason::invalid_argument, "tpu"));
  EXPECT_TRUE(says(refusal(std::string(5000, 'x')), Reason::invalid_argument, "4096"));
  EXPECT_TRUE(says(refusal("\x1b[2J"), Reason::invalid_argument, "\\x1b[2J"));
}

TEST(Request, RandomTextGivesAnAnswerOrAnError) {
  const std::vector<std::string> parts{"cuda", "gpu", "vulkan", "pci", "GPU-", ":",
                                       ",",    "(",   ")",      "-",   ".",    "0",
                                       "1",    " ",   "\xff",   "aa",  "auto", std::string(1, '\0')};
  const Inventory inventory = workstation();
  std::mt19937 random(1);
  int placed = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto length = random() % 6; length > 0; --length) text += parts[random() % parts.size()];
    const Report report = explain(text, inventory);
    ASSERT_NE(report.placement.has_value(), report.error.has_value()) << text;
    placed += report.placement ? 1 : 0;
  }
  EXPECT_GT(placed, 300);
}

TEST(Request, AutoIsAnydevDeviceIfThatIsSet) {
  Inventory inventory = workstation();
  for (const auto& [value, expected] : {std::pair{"hip", "hip:0"},
                                        {"auto", "cuda:0"},
                                        {"", "cuda:0"},
                                        {"cuda:5,auto", "cuda:0"},
                                        {"cuda:5", "no_such_device"}}) {
    inventory.variables["ANYDEV_DEVICE"] = value;
    EXPECT_EQ(outcome("auto", inventory), expected) << value;
    EXPECT_EQ(outcome("cuda:1", inventory), "cuda:1");
  }
  inventory.variables["ANYDEV_DEVICE"] = "tpu";
  EXPECT_TRUE(says(refusal("auto", inventory), Reason::invalid_argument, "ANYDEV_DEVICE", "tpu"));
}

TEST(Request, BadFieldsAreRefused) {
  Request none;
  none.count = 0;
  EXPECT_TRUE(says(refusal(none), Reason::invalid_argument, "count"));
  Request odd;
  odd.engine.architectures = {"8.6"};
  EXPECT_TRUE(says(refusal(odd), Reason::invalid_argument, "sm_86"));
}

TEST(MemorySize, ReadsUnitsAsPeopleWriteThem) {
  for (const char* text : {"8GiB", "8 gib", "8G", "8Gi", "8192MiB", "8589934592", " 8.0GiB\n"}) {
    EXPECT_EQ(parse_memory_size(text), 8 * gib) << text;
  }
  EXPECT_EQ(parse_memory_size("1.5GB"), 1'500'000'000U);
  EXPECT_EQ(parse_memory_size("0"), 0U);
  for (const char* text : {"", "8", "16000", "GiB", "-1GiB", "1,5GiB", "8XB", "1e3G", "99999999999TiB", "1.2.3G"}) {
    EXPECT_EQ(error_of([&] { parse_memory_size(text); }).reason(), Reason::invalid_argument) << text;
  }
}

TEST(ComputeUnits, HaveExactNamesAndCoreMlsValues) {
  for (const auto& [name, raw] :
       {std::pair{"cpu_only", 0}, {"cpu_and_gpu", 1}, {"cpu_and_neural_engine", 3}, {"all", 2}}) {
    EXPECT_EQ(to_string(parse_compute_units(name)), name);
    EXPECT_EQ(to_core_ml(parse_compute_units(name)), raw);
  }
  for (const char* text : {"", "ALL", "2", "gpu"}) {
    EXPECT_TRUE(error_of([&] { parse_compute_units(text); }).detail().starts_with("unknown compute units name"));
  }
}

}  // namespace anydev
