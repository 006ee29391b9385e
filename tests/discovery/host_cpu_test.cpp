#include "discovery/host_cpu.hpp"

#include <fmt/core.h>

#include "simulator/fixture.hpp"

namespace anydev {
namespace {

struct HostCpu : OnMachine {
  static std::uint32_t threads() { return discovery::host_cpu().threads.value(); }

  // The process is in /jobs/mine of each hierarchy. `on_v1` are the controllers that are not on v2.
  void mount_groups(const std::vector<std::string>& on_v1) {
    std::string membership = "0::/jobs/mine\n";
    std::string mounts = "20 1 0:1 / /sys/fs/cgroup/v\\0402 rw shared:4 - cgroup2 cgroup2 rw\n";
    for (const std::string& name : on_v1) {
      membership += fmt::format("3:{0},{0}acct:/jobs/mine\n", name);
      mounts += fmt::format("21 1 0:2 / /sys/fs/cgroup/{0} rw - cgroup cgroup rw,{0},{0}acct\n", name);
    }
    machine.write("/proc/self/cgroup", membership);
    machine.write("/proc/self/mountinfo", mounts);
  }

  void write_group(const std::string& path, std::uint64_t number) {
    machine.write("/sys/fs/cgroup/" + path, std::to_string(number) + "\n");
  }
};

}  // namespace

TEST_F(HostCpu, AQuotaIsRoundedDownOnV1V2AndAMix) {
  machine.write("/sys/fs/cgroup/cpu/jobs/mine/cpu.cfs_quota_us", "-1\n");
  machine.write("/sys/fs/cgroup/v 2/jobs/mine/cpu.max", "max 100000\n");
  write_group("cpu/jobs/cpu.cfs_period_us", 100000);
  for (const std::vector<std::string>& on_v1 : {std::vector<std::string>{}, {"cpu", "memory"}, {"cpu"}, {"memory"}}) {
    mount_groups(on_v1);
    const bool cpu_on_v1 = !on_v1.empty() && on_v1[0] == "cpu";
    for (const auto& [quota, expected] : {std::pair{400000, 4U}, {765000, 7U}, {50000, 1U}, {1600000, 8U}}) {
      write_group("cpu/jobs/cpu.cfs_quota_us", cpu_on_v1 ? quota : 200000);
      machine.write("/sys/fs/cgroup/v 2/jobs/cpu.max", fmt::format("{} 100000\n", cpu_on_v1 ? 200000 : quota));
      EXPECT_EQ(threads(), expected) << quota << " with " << on_v1.size() << " on v1";
    }
  }
}

TEST_F(HostCpu, AContainerSeesItsOwnGroupAsTheMountsRoot) {
  machine.write("/proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n");
  machine.write("/proc/self/mountinfo", "9 1 0:2 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n");
  write_group("cpu/cpu.cfs_quota_us", 300000);
  write_group("cpu/cpu.cfs_period_us", 100000);
  EXPECT_EQ(threads(), 3U);
}

TEST_F(HostCpu, CountsCoresInTheMaskAndNotTheirThreads) {
  machine.set_cpus(16, 2);
  machine.write("/affinity", "0 1 2 3 4 5 6 7");
  EXPECT_EQ(threads(), 4U);
  machine.write("/affinity", "0 2 5 3000");
  EXPECT_EQ(threads(), 4U);
}

TEST_F(HostCpu, CountsOnlyPerformanceCoresIfItHasAny) {
  machine.set_cpus(20, 1);
  machine.write("/sys/devices/cpu_core/cpus", "0-7\n");
  EXPECT_EQ(threads(), 8U);
  EXPECT_EQ(discovery::host_cpu().cores, 20U);
  machine.write("/affinity", "8 9 10");
  EXPECT_EQ(threads(), 3U);
}

TEST_F(HostCpu, OnArmPrimeAndBigCoresCount) {
  int cpu = 0;
  for (const char* capacity : {"325", "325", "325", "325", "828", "828", "828", "1024"}) {
    machine.write(fmt::format("/sys/devices/system/cpu/cpu{}/cpu_capacity", cpu++), capacity);
  }
  EXPECT_EQ(threads(), 4U);
}

TEST_F(HostCpu, UnboundRanksShareTheCores) {
  machine.set_variable("LOCAL_RANK", "1");
  machine.set_variable("LOCAL_WORLD_SIZE", "4");
  EXPECT_EQ(threads(), 2U);
  machine.write("/affinity", "4 5 6 7");
  EXPECT_EQ(threads(), 4U);

  mount_groups({});
  machine.write("/sys/fs/cgroup/v 2/jobs/cpuset.cpus.effective", "4-7\n");
  EXPECT_EQ(threads(), 1U);
}

TEST_F(HostCpu, VariablesSetTheThreads) {
  machine.set_variable("OMP_NUM_THREADS", "many");
  EXPECT_EQ(threads(), 8U);
  EXPECT_PRED2(has, select("cpu").notes.at(0), "OMP_NUM_THREADS=\"many\"");
  machine.set_variable("OMP_NUM_THREADS", "3,2");
  EXPECT_EQ(threads(), 3U);
  machine.set_variable("ANYDEV_THREADS", " 12\r");
  EXPECT_EQ(threads(), 12U);
}

TEST_F(HostCpu, ABadVariableIsAnErrorThatNamesItButBestStillAnswers) {
  const std::multimap<std::string, std::string> bad{{"ANYDEV_THREADS", "0"},        {"ANYDEV_THREADS", "4x"},
                                                    {"ANYDEV_THREADS", "99999"},    {"LOCAL_RANK", "one"},
                                                    {"ANYDEV_PROBE_TIMEOUT", "0"},  {"ANYDEV_PROBE_TIMEOUT", "inf"},
                                                    {"ANYDEV_PROBE_TIMEOUT", "1,5"}};
  for (const auto& [name, value] : bad) {
    machine.set_variable(name, value);
    EXPECT_TRUE(says(refusal("auto"), Reason::invalid_argument, fmt::format("{}=\"{}\"", name, value)));
    EXPECT_EQ(Device::refresh(), Device::cpu());
    machine.set_variable(name, std::nullopt);
  }
  machine.set_variable("LOCAL_RANK", "-1");
  EXPECT_EQ(discover().local_rank, std::nullopt);
}

TEST_F(HostCpu, AParentsMemoryLimitHoldsAndCacheCountsAsFree) {
  EXPECT_EQ(discovery::host_cpu().memory, (Memory{128 * gib, 100 * gib}));

  mount_groups({});
  machine.write("/sys/fs/cgroup/v 2/jobs/mine/memory.max", "max\n");
  write_group("v 2/jobs/memory.max", 90 * gib);
  write_group("v 2/jobs/memory.current", 88 * gib);
  machine.write("/sys/fs/cgroup/v 2/jobs/memory.stat", fmt::format("anon 1\ninactive_file {}\n", 80 * gib));
  EXPECT_EQ(discovery::host_cpu().memory, (Memory{90 * gib, 82 * gib}));

  mount_groups({"memory"});
  write_group("memory/jobs/mine/memory.limit_in_bytes", 9223372036854771712U);
  write_group("memory/jobs/memory.limit_in_bytes", 90 * gib);
  write_group("memory/jobs/memory.usage_in_bytes", 88 * gib);
  machine.write("/sys/fs/cgroup/memory/jobs/memory.stat",
                fmt::format("inactive_file 0\ntotal_inactive_file {}\n", 70 * gib));
  EXPECT_EQ(discovery::host_cpu().memory, (Memory{90 * gib, 72 * gib}));
}

TEST_F(HostCpu, WithNoKernelFilesMemoryIsUnknownAndThereIsAThread) {
  for (const char* path : {"/proc", "/sys", "/affinity"}) machine.remove(path);
  EXPECT_EQ(discovery::host_cpu().memory, Memory{});
  EXPECT_EQ(threads(), 1U);
}

}  // namespace anydev
