// Input past each limit is refused quickly, and input at all the limits is still quick.

#include "discovery/limits.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "discovery/host_cpu.hpp"
#include "discovery/probes/probe.hpp"
#include "simulator/fixture.hpp"
#include "under_caps.hpp"

namespace anydev {
namespace {

using namespace discovery;
using Limits = OnMachine;

constexpr Reason bad = Reason::invalid_argument;

// Each has its number in place of "{0}".
std::string many(std::size_t count, std::string_view pattern) {
  std::vector<std::string> pieces(count);
  for (std::size_t at = 0; at < count; ++at) pieces[at] = fmt::format(fmt::runtime(pattern), at);
  return base::join(pieces, ",");
}

std::string inventory_of(std::size_t cards, const std::string& more = R"("notes": [])") {
  const char* card = R"({{"name": "T4", "class": "discrete", "routes": ["cuda:{0}"]}})";
  return fmt::format(R"({{"format": 1, "devices": [{}], {}}})", many(cards, card), more);
}

Error unreadable(const std::string& json) {
  return error_of([&] { parse_inventory(json); });
}

}  // namespace

TEST_F(Limits, OfARequest) {
  under_caps([] {
    EXPECT_TRUE(says(refusal(std::string(100 << 20, ',')), bad, "over 4096 bytes"));
    EXPECT_TRUE(says(refusal(many(257, "cuda:{0}")), bad, "over 256 items"));
    EXPECT_EQ(choice(many(255, "cuda:{0}") + ",cpu"), "cpu");
  });
}

TEST_F(Limits, OfAVariable) {
  machine.add(nvidia());
  under_caps([&] {
    machine.set_variable("CUDA_VISIBLE_DEVICES", "0," + many(256, "MIG-{0:08x}-1111-2222-3333-444444444444"));
    EXPECT_EQ(choice("auto"), "cuda:0");
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ANYDEV_DEVICE", "OMP_NUM_THREADS"}) {
      machine.set_variable(name, std::string(longest_text + 1, '0'));
      EXPECT_TRUE(says(refusal("auto"), bad, name, "16384 bytes"));
      machine.set_variable(name, std::nullopt);
    }
    machine.set_variable("ANYDEV_LOCK_DIR", machine.path(many(2000, "/a")));
    EXPECT_TRUE(says(error_of([] { lease().release(); }), bad, "ANYDEV_LOCK_DIR", "4096 bytes"));
    machine.set_variable("ANYDEV_PROBE_TIMEOUT", "86401");
    EXPECT_TRUE(says(refusal("auto"), bad, "up to 86400"));
  });
}

TEST_F(Limits, OfAnInventory) {
  under_caps([] {
    EXPECT_TRUE(says(unreadable(inventory_of(1) + std::string(largest_inventory, ' ')), bad, "over 4.0 MiB"));
    EXPECT_TRUE(says(unreadable(std::string(largest_inventory, '[')), bad, "16 levels"));
    EXPECT_TRUE(says(unreadable("[" + many(most_values, "0") + "]"), bad, "50000 values"));
    EXPECT_TRUE(says(unreadable(inventory_of(most_routes + 1)), bad, "512 routes"));
    const std::string notes = fmt::format(R"("notes": [{}])", many(longest_list + 1, R"("")"));
    EXPECT_TRUE(says(unreadable(inventory_of(1, notes)), bad, "notes", "1024 entries"));
    const std::string mask = fmt::format(R"("variables": {{"CUDA_VISIBLE_DEVICES": "{}"}})", many(500'000, "{0}"));
    EXPECT_TRUE(says(unreadable(inventory_of(1, mask)), bad, "CUDA_VISIBLE_DEVICES", "16384 bytes"));
  });
}

TEST_F(Limits, TheLongestRequestIsAnsweredFromTheFullestInventory) {
  const std::string problems = many(longest_list, R"({{"subject": "{0}", "reason": "busy", "blocks_gpu": true}})");
  under_caps([&] {
    const Inventory inventory =
        parse_inventory(inventory_of(most_routes, fmt::format(R"("problems": [{}])", problems)));
    EXPECT_EQ(outcome(many(255, "GPU-{0:x}") + ",gpu", inventory), "cuda:0");
  });
}

TEST_F(Limits, TheMostCardsThatADriverMayHaveFitAReply) {
  machine.add(nvidia({{"apis", "cuda"}, {"owners", "1 2 3 4 5 6 7 8"}}));
  Inventory answer = discover();
  answer.devices.assign(256, DeviceInfo(answer.devices.front()));
  for (std::uint16_t at = 0; at < 256; ++at) answer.devices[at].routes[0].device = Device::from_id({0, at});
  EXPECT_TRUE(read_reply({Runtime::cuda}, write_reply(answer)) == answer);
  EXPECT_TRUE(says(error_of([&] { read_reply({Runtime::hip}, write_reply(answer)); }), bad, "not asked about"));
}

TEST_F(Limits, AControlGroupsFileThatIsEndlessOrAbsurdCountsAsMissing) {
  machine.write("/proc/self/mountinfo", "20 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
  machine.write("/sys/fs/cgroup/cpuset.cpus.effective", many(100'000, "0-65535"));
  for (const char* name : {"cpu.max", "memory.max"}) {
    std::filesystem::create_symlink("/dev/zero", machine.path("/sys/fs/cgroup/") + name);
  }
  machine.set_variable("LOCAL_RANK", "0");
  machine.set_variable("LOCAL_WORLD_SIZE", "2");
  for (const std::string& group : {std::string("/"), many(100'000, "/a")}) {
    machine.write("/proc/self/cgroup", "0::" + group);
    under_caps([] {
      EXPECT_EQ(host_cpu().threads, 4U);
      EXPECT_EQ(host_cpu().memory.total, 128 * gib);
    });
  }
}

}  // namespace anydev
